/* MPI_Graph_create and MPI_Graph_map. */
#include "fencepost.h"
#include "topo/scenarios.h"

FP_TEST(graph, inquiries, "8.5.3", .cases = 200)
{
    fp_check_inquiries(t, FP_GRAPH);
}

FP_TEST(graph, group, "7.3.2", .cases = 60)
{
    fp_check_group(t, FP_GRAPH);
}

FP_TEST(graph, back_to_back, "8.5.3", .cases = 15)
{
    fp_check_back_to_back(t, FP_GRAPH);
}

FP_TEST(graph, attributes_stay, "8.4", .cases = 20)
{
    fp_check_attributes_stay(t, FP_GRAPH);
}

FP_TEST(graph, copies, "7.4.2", .cases = 56)
{
    fp_check_copies(t, FP_GRAPH);
}

FP_TEST(graph, map, "8.5.8", .cases = 240)
{
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    fp_topology graph = fp_choose_topology(t, (fp_topology_recipe){.kind = FP_GRAPH}, comm.size);
    if (graph.nodes == 0) /* allowed for MPI_Graph_create, but nothing is said of this call */
        return;
    int *index, *edges, place = comm.size;
    fp_graph_arrays(t, &graph, &index, &edges);

    FP_CALL(MPI_Graph_map(comm.handle, graph.nodes, index, edges, &place));

    fp_check_places(t, comm, place, graph.nodes);
}
