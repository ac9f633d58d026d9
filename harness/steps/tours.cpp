// Programs that leave nothing to chance: each goes through all of something that a seed comes upon only by luck.
#include "harness/steps/steps.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace mpitcheck::explore {
namespace {

/// The forms of some steps.
constexpr int writable_cvar = 1, startable_sum = 1, highest_level = 3, with_free_callback = 1;
constexpr int start_all = 0, stop_all = 1, another_value = 1;

/// A handle of each kind, and pvars in each state. The slots from `first` on are theirs.
class Handles {
public:
    Handles(Steps& steps, int first) : steps_(steps), first_(first) {}

    void make(int pick) const
    {
        add({.verb = Verb::cvar_bind, .pick = pick, .form = writable_cvar});
        add({.verb = Verb::session_create});
        add({.verb = Verb::pvar_bind, .slot = any, .session = first_, .pick = pick});
        add({.verb = Verb::pvar_bind, .slot = running, .session = first_, .pick = pick, .form = startable_sum});
        add({.verb = Verb::pvar_all, .form = start_all});
        add({.verb = Verb::session_create, .slot = stopped});
        add({.verb = Verb::pvar_bind,
             .slot = stopped,
             .session = first_ + stopped,
             .pick = pick,
             .form = startable_sum});
        add({.verb = Verb::pvar_start, .slot = stopped});
        add({.verb = Verb::pvar_stop, .slot = stopped});
        add({.verb = Verb::event_bind, .pick = pick});
        add({.verb = Verb::event_listen, .form = highest_level});
        add({.verb = Verb::event_losses});
        read();
    }

    void use() const
    {
        read();
        add({.verb = Verb::cvar_write, .form = another_value});
        add({.verb = Verb::pvar_all, .form = stop_all});
        add({.verb = Verb::pvar_reset, .slot = running});
        add({.verb = Verb::pvar_all, .form = start_all});
        add({.verb = Verb::event_listen, .form = highest_level});
        read();
    }

    void free() const
    {
        add({.verb = Verb::event_free, .form = with_free_callback});
        add({.verb = Verb::session_free});
        add({.verb = Verb::session_free, .slot = stopped});
        add({.verb = Verb::cvar_free});
    }

    static constexpr int slots = 3;

private:
    static constexpr int any = 0, running = 1, stopped = 2;

    void add(Step step) const
    {
        step.slot += first_;
        steps_.push_back(step);
    }

    void read() const
    {
        add({.verb = Verb::cvar_read});
        add({.verb = Verb::pvar_read, .times = slots, .stride = 1});
    }

    Steps& steps_;
    int first_;
};

/// Some handles live through all workloads, and others are made for each.
void tour_workloads(Steps& steps)
{
    const Handles lasting(steps, 1), passing(steps, 1 + Handles::slots);
    lasting.make(0);
    for (int workload = 0; workload < most_workloads; ++workload) {
        passing.make(workload);
        steps.push_back({.verb = Verb::workload, .pick = workload});
        lasting.use();
        passing.use();
        passing.free();
    }
}

/// Crowds of one kind of handle, in the slots from 1 on.
class Crowds {
public:
    Crowds(Steps& steps, Verb make, Verb use, Verb free) : steps_(steps), make_(make), use_(use), free_(free) {}

    void tour()
    {
        constexpr int largest_in_every_order = 4;
        steps_.push_back({.verb = Verb::session_create});
        for (int size = 1; size <= largest_in_every_order; ++size) {
            std::vector<int> order(size);
            std::iota(order.begin(), order.end(), 1);
            do {
                std::vector<Run> runs;
                runs.reserve(order.size());
                for (const int slot : order)
                    runs.push_back({slot, 1, 1});
                crowd(size, runs);
            } while (std::ranges::next_permutation(order).found);
        }
        for (const int size : crowd_sizes) {
            const int half = size / 2, rest = size - half;
            crowd(size, {{1, half, 1}, {half + 1, rest, 1}});
            crowd(size, {{size, half, -1}, {rest, rest, -1}});
            crowd(size, {{2, half, 2}, {1, rest, 2}});
            crowd(size, {{half + 1, rest, 1}, {half, half, -1}});
        }
    }

private:
    struct Run {
        int first, count, stride;
    };

    /// After each run of frees, a newcomer joins those that are left, and all of them are used.
    void crowd(int size, const std::vector<Run>& frees)
    {
        const int newcomer = size + 1;
        ++pick_;
        make({1, size, 1});
        use(size);
        for (const Run& run : frees) {
            add(free_, run, pick_);
            make({newcomer, 1, 1});
            use(newcomer);
            add(free_, {newcomer, 1, 1}, pick_);
        }
    }

    void make(const Run& run)
    {
        add(make_, run);
        if (make_ == Verb::session_create)
            steps_.push_back({.verb = Verb::pvar_bind, .slot = run.first, .session = run.first, .pick = pick_});
    }

    void use(int slots)
    {
        if (use_ == Verb::pvar_read)
            steps_.push_back({.verb = Verb::pvar_all, .form = start_all});
        add(use_, {1, slots, 1}, use_ == Verb::event_listen ? highest_level : start_all);
        if (use_ == Verb::event_listen)
            steps_.push_back({.verb = Verb::traffic, .form = unexpected_message});
    }

    void add(Verb verb, const Run& run, int form = 0)
    {
        steps_.push_back(
            {.verb = verb, .slot = run.first, .pick = pick_, .form = form, .times = run.count, .stride = run.stride});
    }

    Steps& steps_;
    Verb make_, use_, free_;
    int pick_ = 0;
};

} // namespace

Steps tour(std::string_view name)
{
    Steps steps{{Verb::open}, {Verb::init}};
    if (name == "workloads")
        tour_workloads(steps);
    else if (name == "cvars")
        Crowds(steps, Verb::cvar_bind, Verb::cvar_read, Verb::cvar_free).tour();
    else if (name == "pvars")
        Crowds(steps, Verb::pvar_bind, Verb::pvar_read, Verb::pvar_free).tour();
    else if (name == "sessions")
        Crowds(steps, Verb::session_create, Verb::pvar_all, Verb::session_free).tour();
    else if (name == "registrations")
        Crowds(steps, Verb::event_bind, Verb::event_listen, Verb::event_free).tour();
    else
        throw std::invalid_argument("'" + std::string(name) +
                                    "' is no tour; there are workloads, cvars, pvars, sessions and registrations");
    return steps;
}

} // namespace mpitcheck::explore
