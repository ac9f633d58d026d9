// Registrations for events, with their callbacks, handlers of losses and hints.
#include "plugins/mpit-explore/callbacks.hpp"

#include <algorithm>

namespace mpitcheck::explore {
namespace {

struct Registration {
    std::shared_ptr<Subscription> subscription;
    Anchor anchor;
    std::array<Tag*, safety_levels.size()> tags{};
};

std::map<int, Registration>& registrations()
{
    static auto* const all = new std::map<int, Registration>;
    return *all;
}

void learn_elements(Subscription& subscription)
{
    constexpr int most = 64;
    std::vector<MPI_Datatype> datatypes(4096);
    std::vector<MPI_Aint> displacements(4096);
    int count = most;
    const auto ask = [&] {
        return query_elements(subscription.type->index, datatypes.data(), displacements.data(), &count);
    };
    if (Reply("MPI_T_event_get_info", {}, "event.get-info.num-elements", ask).code() != MPI_SUCCESS || count > most)
        return;
    bool laid_out = true;
    for (int i = 0; i < count; ++i) {
        const std::size_t size = subscription.sizes.emplace_back(datatype_size(datatypes[i]));
        laid_out = laid_out && size > 0 && displacements[i] >= 0 && displacements[i] < 1 << 20;
        // With room for padding at the end.
        subscription.extent = laid_out ? std::max(subscription.extent, displacements[i] + size + 16) : 0;
    }
}

void release(int slot, bool with_callback)
{
    auto gone = registrations().extract(slot);
    if (!gone)
        return;
    const Registration& it = gone.mapped();
    Tag* tag = with_callback ? new_tag() : nullptr;
    if (tag)
        *tag = {.subscription = it.subscription};
    about(*it.subscription->type, [&] {
        const Reply reply = ASK(MPI_T_event_handle_free(it.subscription->handle, tag, tag ? on_free : nullptr));
        if (tag)
            tag->in_c = traced(last_call(), 1);
        if (!reply.succeeded() && it.anchor.exists)
            abandon();
    });
}

void subscribe(const Step& step)
{
    release(step.slot, false);
    const Variable type = choose(event_area(), step.pick, [](const Described& it) {
        return can_bind(it, "event.handle-free.succeeds", "MPI_T_event_handle_free");
    });
    if (!type)
        return;
    about(*type, [&] {
        Registration it{std::make_shared<Subscription>(Subscription{.type = type}), anchor_for(*type, step)};
        const Reply reply =
            ASK(MPI_T_event_handle_alloc(type->index, it.anchor.address(), MPI_INFO_NULL, &it.subscription->handle));
        it.subscription->call = last_call();
        if (reply.succeeded())
            registrations()[step.slot] = std::move(it);
    });
}

void listen(Registration& it, int level, bool removes, bool inspects)
{
    Subscription& subscription = *it.subscription;
    Tag* tag = removes ? nullptr : new_tag();
    if (!removes && !tag)
        return;
    if (inspects && subscription.sizes.empty())
        learn_elements(subscription);
    if (tag)
        *tag = {.subscription = it.subscription, .level = level, .inspects = inspects, .since = model().mpi_calls};
    Tag*& current = it.tags[level];
    const char* rule = removes   ? "event.register.null-removes"
                       : current ? "event.register.replaces"
                                 : "event.register.each-level";
    const Reply reply = ASK_UNDER(rule, MPI_T_event_register_callback(subscription.handle, safety_levels[level],
                                                                      MPI_INFO_NULL, tag, tag ? on_event : nullptr));
    if (tag)
        tag->in_c = traced(last_call(), 3);
    if (!reply.succeeded())
        return;
    // With another rank, a message can raise an event at any time.
    if (current && current->since == model().mpi_calls && rank_count() == 1)
        current->retired_under = rule;
    current = tag;
    subscription.has_callback[level] = !removes;
    subscription.changed_at = model().mpi_calls;
    if (tag && subscription.first_heard_at < 0 && rank_count() == 1)
        subscription.first_heard_at = model().mpi_calls;
}

void handle_losses(const Registration& it, bool removes)
{
    ASK_UNDER(removes ? "event.dropped.null-handler" : "event.dropped.set-handler",
              MPI_T_event_set_dropped_handler(it.subscription->handle, removes ? nullptr : on_loss))
        .succeeded();
}

void use_hints(const Registration& it, int form)
{
    const int level = form / 4 % 4;
    const bool of_callback = form % 2 == 1;
    if (model().tool.phase != MpiPhase::active || (of_callback && !it.tags[level]))
        return;
    restore_cvars();
    ++model().mpi_calls;
    const MPI_T_event_registration handle = it.subscription->handle;
    MPI_Info info = MPI_INFO_NULL;
    if (form / 2 % 2 == 0) {
        const Reply reply = of_callback ? ASK(MPI_T_event_callback_get_info(handle, safety_levels[level], &info))
                                        : ASK(MPI_T_event_handle_get_info(handle, &info));
        if (reply.succeeded() &&
            CHECK(info != MPI_INFO_NULL, traced(last_call(), of_callback ? 2 : 1) + " != MPI_INFO_NULL",
                  "an info object", "MPI_INFO_NULL"))
            ASK_UNDER("event.hints.get-info", MPI_Info_free(&info)).succeeded();
        return;
    }
    const Reply created = ASK_UNDER("event.hints.set-keeps-others", MPI_Info_create(&info));
    if (!created.succeeded())
        return;
    MPI_Info_set(info, "no_such_hint", "true");
    if (of_callback)
        ASK(MPI_T_event_callback_set_info(handle, safety_levels[level], info)).succeeded();
    else
        ASK(MPI_T_event_handle_set_info(handle, info)).succeeded();
    MPI_Info_free(&info);
}

} // namespace

void take_event_step(const Step& step)
{
    if (step.verb == Verb::event_bind)
        return subscribe(step);
    if (step.verb == Verb::event_free)
        return release(step.slot, step.form % 3 != 0);
    const auto found = registrations().find(step.slot);
    if (found == registrations().end())
        return;
    Registration& it = found->second;
    about(*it.subscription->type, [&] {
        if (step.verb == Verb::event_listen)
            listen(it, step.form % 4, step.form / 4 % 5 == 4, step.form / 20 % 2 == 1);
        else if (step.verb == Verb::event_losses)
            handle_losses(it, step.form % 5 >= 3);
        else
            use_hints(it, step.form);
    });
}

void free_registrations(const Matters& matter)
{
    for (const int slot : slots_that(matter, registrations()))
        release(slot, false);
}

} // namespace mpitcheck::explore
