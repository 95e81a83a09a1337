#include "collectives/collective.h"

#include "runtime/api.h"
#include "topologies/topology.h"

/* A block whose signature isn't the one that its receiver expects. */
typedef struct {
    ref_signature_match match;
    ref_site sender;
    ref_signature_text sent, expected;
} misfit;

typedef struct {
    ref_request request;
    ref_plan *plan;
    ref_comm *venue; /* a persistent call has its own, since ranks may start it in any order */
    ref_meeting *meeting;
    bool blocking, waits_for_all;
    int neighbors_present;
    ref_buffer_use **uses;
    int use_count;
    misfit *misfit;
} collective;

static void release_parcels(ref_meeting *meeting)
{
    for (int seat = 0; seat < meeting->context->seats; seat++) {
        const ref_parcel *parcel = meeting->seats[seat].data;
        for (int i = 0; parcel && i < parcel->count; i++)
            ref_type_release(parcel->blocks[i].type);
    }
}

/* Gives the number of bytes. */
static size_t leave_parcel(collective *self)
{
    int count = self->plan->sent.count;
    const ref_buffer *blocks = ref_blocks_of(&self->plan->sent);
    size_t header = sizeof(ref_parcel) + (size_t)count * sizeof(struct ref_packed_block), bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += ref_buffer_bytes(blocks[i]);
    ref_parcel *parcel = ref_meeting_deposit(self->meeting, self->venue, header + bytes);
    parcel->count = count;
    char *data = (char *)parcel + header;
    for (int i = 0; i < count; i++) {
        parcel->blocks[i] =
            (struct ref_packed_block){ref_type_retain(blocks[i].type), blocks[i].count, data};
        if (!blocks[i].type->predefined)
            self->meeting->clean_up = release_parcels;
        ref_pack(blocks[i], data);
        data += ref_buffer_bytes(blocks[i]);
    }
    return bytes;
}

ref_parcel *ref_parcel_at(const ref_meeting *meeting, int seat)
{
    if (!meeting->seats[seat].data) {
        ref_note(meeting->seats[seat].site, "sends nothing");
        ref_note(ref_self->call.site, "expects data from it");
        ref_fatal("mismatched collectives", "6.2.3", "the ranks disagree on the root");
    }
    return meeting->seats[seat].data;
}

/* Tells the race checker of the blocks, with adjacent ones joined. */
static void declare(collective *self, ref_blocks *list, bool writes)
{
    const ref_buffer *blocks = ref_blocks_of(list);
    for (int i = 0; i < list->count;) {
        ref_buffer joined = blocks[i++];
        while (i < list->count && blocks[i].type == joined.type &&
               blocks[i].base ==
                   ref_address(joined.base, (MPI_Aint)joined.count * joined.type->extent))
            joined.count += blocks[i++].count;
        if (ref_buffer_bytes(joined) == 0)
            continue;
        if (self->blocking)
            ref_race_access(joined, writes);
        else
            self->uses[self->use_count++] = ref_race_begin_use(joined, writes);
    }
}

static void begin_uses(collective *self)
{
    ref_plan *plan = self->plan;
    if (self->blocking) {
        declare(self, &plan->sent, false);
        return;
    }
    self->uses =
        ref_zeroed((size_t)plan->sent.count + (size_t)plan->received.count, sizeof *self->uses);
    declare(self, &plan->sent, plan->replaces);
    if (!plan->replaces)
        declare(self, &plan->received, true);
}

static void end_uses(collective *self)
{
    if (self->blocking)
        declare(self, &self->plan->received, true);
    for (int i = 0; i < self->use_count; i++)
        if (self->uses[i])
            ref_race_end_use(self->uses[i]);
    free(self->uses);
    self->use_count = 0;
}

/* Only data orders ranks (6.1). One clock serves where every receiver hears from every sender. */
static ref_clock **clock_for(const collective *self, int seat)
{
    const ref_plan *plan = self->plan;
    bool by_sender = plan->irregular || plan->pattern == REF_FROM_LOWER_RANKS;
    return by_sender ? &self->meeting->seats[seat].clock : &self->meeting->clock;
}

static bool present(const ref_meeting *meeting, int seat)
{
    return meeting->seats[seat].site.name != NULL;
}

static void wake_receivers(const collective *self)
{
    ref_meeting *meeting = self->meeting;
    const ref_comm *comm = self->plan->comm;
    if (self->plan->pattern == REF_FROM_ROOT && self->plan->root_seat == comm->seat) {
        ref_meeting_wake_all(meeting);
    } else if (self->plan->pattern == REF_FROM_NEIGHBORS) {
        ref_neighbors targets = ref_topology_destinations(comm->context->topology, comm->rank);
        for (int i = 0; i < targets.count; i++)
            if (targets.edges[i].peer != MPI_PROC_NULL && present(meeting, targets.edges[i].peer))
                ref_wake(ref_comm_peer(comm, targets.edges[i].peer)->owner);
    } else if (self->plan->pattern == REF_FROM_LOWER_RANKS) {
        while (meeting->present_prefix < comm->size && present(meeting, meeting->present_prefix))
            ref_wake(ref_comm_peer(comm, meeting->present_prefix++)->owner);
    }
}

static void begin(collective *self)
{
    const ref_plan *plan = self->plan;
    ref_meeting *meeting = self->meeting = ref_meeting_arrive(self->venue);
    if (plan->root_seat != REF_NO_SEAT)
        ref_meeting_agree(meeting, self->venue, 0, plan->root_seat, "6.1", "the root");
    if (plan->operand_type)
        ref_reduction_agree(plan, meeting, self->venue);
    if (ref_options.races)
        begin_uses(self);
    size_t bytes = plan->sent.count > 0 ? leave_parcel(self) : 0;
    if (ref_options.races && (bytes > 0 || plan->pattern == REF_BARRIER))
        ref_race_release(clock_for(self, self->venue->seat));
    self->waits_for_all = plan->pattern == REF_BARRIER || ref_meeting_should_wait(meeting);
    self->neighbors_present = 0;
    if (!ref_meeting_full(meeting))
        wake_receivers(self);
}

static bool neighbors_present(collective *self)
{
    const ref_comm *comm = self->plan->comm;
    ref_neighbors sources = ref_topology_sources(comm->context->topology, comm->rank);
    for (; self->neighbors_present < sources.count; self->neighbors_present++) {
        int peer = sources.edges[self->neighbors_present].peer;
        if (peer != MPI_PROC_NULL && !present(self->meeting, peer))
            return false;
    }
    return true;
}

static bool can_complete(collective *self)
{
    const ref_plan *plan = self->plan;
    if (ref_meeting_full(self->meeting))
        return true;
    if (self->waits_for_all)
        return false;
    if (plan->received.count == 0)
        return true;
    switch (plan->pattern) {
    case REF_FROM_ROOT:
        return present(self->meeting, plan->root_seat);
    case REF_FROM_NEIGHBORS:
        return neighbors_present(self);
    case REF_FROM_LOWER_RANKS:
        return self->meeting->present_prefix > plan->comm->rank;
    default:
        return false;
    }
}

/* Says whether any data came. */
static bool take_block(collective *self, int seat, int index, ref_buffer into)
{
    const struct ref_packed_block *block = &ref_parcel_at(self->meeting, seat)->blocks[index];
    ref_signature_match match =
        ref_signatures_compare(block->type, block->count, into.type, into.count);
    if (match == REF_SIGNATURES_EQUAL) {
        ref_unpack(block->data, ref_buffer_bytes(into), into);
    } else if (!self->misfit) {
        self->misfit = ref_allocate(sizeof *self->misfit);
        *self->misfit = (misfit){match, self->meeting->seats[seat].site,
                                 ref_signature_describe(block->type, block->count),
                                 ref_signature_describe(into.type, into.count)};
    }
    return ref_buffer_bytes(into) > 0;
}

static void take_blocks(collective *self)
{
    ref_plan *plan = self->plan;
    const ref_comm *comm = plan->comm;
    const ref_buffer *blocks = ref_blocks_of(&plan->received);
    const ref_edge *edges = plan->pattern == REF_FROM_NEIGHBORS
                                ? ref_topology_sources(comm->context->topology, comm->rank).edges
                                : NULL;
    ref_clock **acquired = NULL;
    for (int i = 0; i < plan->received.count; i++) {
        int seat = edges                            ? edges[i].peer
                   : plan->pattern == REF_FROM_ROOT ? plan->root_seat
                                                    : comm->first_peer + i;
        if (seat == MPI_PROC_NULL || (plan->keeps_own && seat == comm->seat))
            continue;
        int index = !plan->personal ? 0 : edges ? edges[i].block : comm->rank;
        if (take_block(self, seat, index, blocks[i]) && ref_options.races &&
            acquired != clock_for(self, seat)) {
            acquired = clock_for(self, seat);
            ref_race_acquire(*acquired);
        }
    }
}

static void take_result(const collective *self)
{
    const ref_plan *plan = self->plan;
    ref_buffer into = plan->received.only;
    if (ref_buffer_bytes(into) == 0)
        return;
    const char *result = ref_reduction_result(plan, self->meeting);
    ref_unpack(result + plan->result_start * into.type->size, ref_buffer_bytes(into), into);
    if (ref_options.races)
        ref_race_acquire(*clock_for(self, plan->comm->seat - plan->exclusive));
}

static bool advance(ref_request *request)
{
    collective *self = (collective *)request;
    if (!can_complete(self))
        return false;
    if (self->plan->operand_type && self->plan->received.count > 0)
        take_result(self);
    else
        take_blocks(self);
    if (ref_options.races && self->plan->pattern == REF_BARRIER)
        ref_race_acquire(self->meeting->clock);
    if (ref_options.races)
        end_uses(self);
    ref_meeting_leave(self->meeting);
    return true;
}

static int outcome(ref_request *request)
{
    static const int classes[] = {[REF_SIGNATURE_SHORTER] = MPI_ERR_COUNT,
                                  [REF_SIGNATURE_LONGER] = MPI_ERR_TRUNCATE,
                                  [REF_SIGNATURES_DIFFER] = MPI_ERR_TYPE};
    const misfit *found = ((collective *)request)->misfit;
    if (!found)
        return MPI_SUCCESS;
    ref_note(found->sender, "sends %s", found->sent.text);
    ref_note(request->site, "expects %s", found->expected.text);
    return ref_fail(classes[found->match], "6.1",
                    "the type signatures that a collective sends and receives differ");
}

static void explain(const void *subject, char *text, size_t size)
{
    ref_meeting_explain(((const collective *)subject)->meeting, text, size);
}

static void visit_types(ref_plan *plan, void (*visit)(ref_type *))
{
    for (int i = 0; i < plan->sent.count; i++)
        visit(ref_blocks_of(&plan->sent)[i].type);
    for (int i = 0; i < plan->received.count; i++)
        visit(ref_blocks_of(&plan->received)[i].type);
    if (plan->operand_type)
        visit(plan->operand_type);
}

static void retain_type(ref_type *type)
{
    ref_type_retain(type);
}

void ref_plan_discard(ref_plan *plan)
{
    if (plan->sent.several)
        free(plan->sent.several);
    if (plan->received.several)
        free(plan->received.several);
}

static void destroy(ref_request *request)
{
    collective *self = (collective *)request;
    if (self->venue != self->plan->comm)
        ref_comm_release(self->venue);
    ref_comm_release(self->plan->comm);
    visit_types(self->plan, ref_type_release);
    ref_plan_discard(self->plan);
    free(self->plan);
    free(self->misfit);
    free(self);
}

static int restart(ref_request *request)
{
    collective *self = (collective *)request;
    free(self->misfit);
    self->misfit = NULL;
    /* MPI_Start on one rank matches MPI_Startall on another. */
    const char *name = ref_self->call.site.name;
    ref_self->call.site.name = request->site.name;
    begin(self);
    ref_self->call.site.name = name;
    return MPI_SUCCESS;
}

#define COLLECTIVE_METHODS                                                                         \
    .advance = advance, .destroy = destroy, .explain = explain, .outcome = outcome

static const ref_request_kind single_kind = {COLLECTIVE_METHODS};
static const ref_request_kind persistent_kind = {COLLECTIVE_METHODS, .start = restart};

static int run_blocking(ref_plan *plan)
{
    collective self;
    self.request.site = ref_self->call.site;
    self.plan = plan;
    self.venue = plan->comm;
    self.blocking = true;
    self.uses = NULL;
    self.use_count = 0;
    self.misfit = NULL;
    begin(&self);
    while (!advance(&self.request))
        ref_block(explain, &self);
    ref_plan_discard(plan);
    if (!self.misfit)
        return MPI_SUCCESS;
    int code = outcome(&self.request);
    free(self.misfit);
    return code;
}

int ref_collective_run(ref_plan *plan, const ref_ending *ending)
{
    ref_preempt();
    if (ending->manner == REF_BLOCKS)
        return run_blocking(plan);
    bool persists = ending->manner == REF_PERSISTS;
    collective *self = ref_allocate(sizeof *self);
    *self = (collective){.plan = ref_duplicate(plan, sizeof *plan),
                         .venue = persists ? ref_comm_clone(plan->comm) : plan->comm};
    ref_request_init(&self->request, persists ? &persistent_kind : &single_kind);
    ref_comm_retain(plan->comm);
    visit_types(plan, retain_type);
    if (!persists)
        begin(self);
    *ending->request = ref_request_publish(&self->request);
    return MPI_SUCCESS;
}
