/* Read twice by runtime/both_forms.h. */

/* clang-format off */
COLLECTIVE(Bcast, Ibcast,
           ref_plan_bcast(&plan, EQUAL(data), root),
           EQUAL_PARAMETERS(data), int root)
COLLECTIVE(Gather, Igather,
           ref_plan_gather(&plan, EQUAL(send), EQUAL(recv), root),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv), int root)
COLLECTIVE(Gatherv, Igatherv,
           ref_plan_gather(&plan, EQUAL(send), VARYING(recv), root),
           const EQUAL_PARAMETERS(send), VARYING_PARAMETERS(recv), int root)
COLLECTIVE(Scatter, Iscatter,
           ref_plan_scatter(&plan, EQUAL(send), EQUAL(recv), root),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv), int root)
COLLECTIVE(Scatterv, Iscatterv,
           ref_plan_scatter(&plan, VARYING(send), EQUAL(recv), root),
           const VARYING_PARAMETERS(send), EQUAL_PARAMETERS(recv), int root)
COLLECTIVE(Allgather, Iallgather,
           ref_plan_allgather(&plan, EQUAL(send), EQUAL(recv)),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv))
COLLECTIVE(Allgatherv, Iallgatherv,
           ref_plan_allgather(&plan, EQUAL(send), VARYING(recv)),
           const EQUAL_PARAMETERS(send), VARYING_PARAMETERS(recv))
COLLECTIVE(Alltoall, Ialltoall,
           ref_plan_alltoall(&plan, EQUAL(send), EQUAL(recv)),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv))
COLLECTIVE(Alltoallv, Ialltoallv,
           ref_plan_alltoall(&plan, VARYING(send), VARYING(recv)),
           const VARYING_PARAMETERS(send), VARYING_PARAMETERS(recv))
COLLECTIVE(Alltoallw, Ialltoallw,
           ref_plan_alltoall(&plan, TYPED(send), TYPED(recv)),
           const TYPED_PARAMETERS(send, REF_DISPL), TYPED_PARAMETERS(recv, REF_DISPL))
COLLECTIVE(Reduce, Ireduce,
           ref_plan_reduce(&plan, OPERANDS, root),
           OPERAND_PARAMETERS, int root)
COLLECTIVE(Allreduce, Iallreduce,
           ref_plan_allreduce(&plan, OPERANDS),
           OPERAND_PARAMETERS)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block,
           ref_plan_reduce_scatter(&plan, OPERANDS, true),
           OPERAND_PARAMETERS)
COLLECTIVE(Reduce_scatter, Ireduce_scatter,
           ref_plan_reduce_scatter(&plan, SHARED_OPERANDS, false),
           const void *sendbuf, void *recvbuf, const REF_COUNT *recvcounts, MPI_Datatype type,
           MPI_Op op)
COLLECTIVE(Scan, Iscan,
           ref_plan_scan(&plan, OPERANDS, false),
           OPERAND_PARAMETERS)
COLLECTIVE(Exscan, Iexscan,
           ref_plan_scan(&plan, OPERANDS, true),
           OPERAND_PARAMETERS)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather,
           ref_plan_neighbors(&plan, EQUAL(send), EQUAL(recv), false),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv))
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv,
           ref_plan_neighbors(&plan, EQUAL(send), VARYING(recv), false),
           const EQUAL_PARAMETERS(send), VARYING_PARAMETERS(recv))
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall,
           ref_plan_neighbors(&plan, EQUAL(send), EQUAL(recv), true),
           const EQUAL_PARAMETERS(send), EQUAL_PARAMETERS(recv))
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv,
           ref_plan_neighbors(&plan, VARYING(send), VARYING(recv), true),
           const VARYING_PARAMETERS(send), VARYING_PARAMETERS(recv))
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw,
           ref_plan_neighbors(&plan, TYPED(send), TYPED(recv), true),
           const TYPED_PARAMETERS(send, MPI_Aint), TYPED_PARAMETERS(recv, MPI_Aint))
