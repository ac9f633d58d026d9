// Makes programs from a seed. A program is a row of episodes, each with its own few verbs, variables and habits, since
// a fault with a history needs the same few things done to the same few handles.
#include "harness/steps/steps.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace mpitcheck::explore {
namespace {

enum class Order { any, oldest, newest };

struct Episode {
    std::vector<Verb> verbs; ///< each as often as its weight
    std::vector<int> picks;  ///< empty for any
    VerbGroup main = VerbGroup::query;
    std::size_t room = 0; ///< with this many handles of a kind, it makes no more, so that each gets a long history
    Order freeing = Order::any;
    int traffic = 0;   ///< the form of most of its traffic
    int vigilance = 0; ///< the percentage of steps after which the live handles are read
    int eagerness = 0; ///< the percentage of new handles that are put to work at once
    int loyalty = 0;   ///< the percentage of steps that stay with the slot of the one before
};

class Generator {
public:
    Generator(std::uint64_t seed, int length, int ranks) : random_(seed), switching_(~seed), ranks_(ranks)
    {
        constexpr std::array lengths{30, 200, 1000, 4000, 12000};
        const int chosen = one_of(lengths);
        length_ = length > 0 ? length : chosen;
    }

    Steps program()
    {
        if (percent(10))
            add({Verb::close_unopened});
        const int before = percent(50) ? below(length_ / 6 + 1) : 0;
        const int after = percent(35) ? below(length_ / 8 + 1) : 0;
        fill(before);
        if (percent(25))
            close_all();
        add({.verb = Verb::init, .form = below(5)});
        in_mpi_ = true;
        fill(length_ - after);
        if (depth_ > 0)
            switch_one_registration();
        if (after == 0 || percent(40))
            close_all();
        add({Verb::finalize});
        in_mpi_ = false;
        fill(after == 0 ? 0 : size() + after);
        return std::move(steps_);
    }

private:
    // The distributions of the standard library differ between its makers.
    int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
    bool percent(int chance) { return below(100) < chance; }
    template <class Items>
    typename Items::value_type one_of(const Items& items)
    {
        return items[below(items.size())];
    }
    int size() const { return static_cast<int>(steps_.size()); }
    void add(const Step& step) { steps_.push_back(step); }

    /// Libraries list their plain variables late, if anywhere, so low numbers are the likelier.
    int any_pick()
    {
        constexpr std::array bounds{12, 50, 150, 100'000};
        return below(one_of(bounds));
    }

    void fill(int until)
    {
        while (size() < until) {
            begin_episode();
            if (depth_ == 0)
                nest(Verb::open, 1);
            const int end = std::min(until, size() + 10 + below(150));
            const int crowd_at = size() < end && percent(30) ? size() + below(end - size()) : -1;
            for (bool crowded = crowd_at < 0; size() < end;) {
                take_any();
                if (!crowded && size() >= crowd_at) {
                    crowded = true;
                    crowd();
                }
            }
            if (size() < until)
                end_episode();
        }
    }

    void begin_episode()
    {
        episode_ = {};
        const VerbGroup main =
            one_of(std::array{VerbGroup::cvar, VerbGroup::pvar, VerbGroup::pvar, VerbGroup::event, VerbGroup::query});
        const bool watches_traffic = main == VerbGroup::pvar || main == VerbGroup::event;
        std::map<VerbGroup, bool> active;
        for (const VerbGroup group : {VerbGroup::lifecycle, VerbGroup::mpi, VerbGroup::query, VerbGroup::cvar,
                                      VerbGroup::pvar, VerbGroup::event})
            active[group] = group == main || percent(group == VerbGroup::mpi ? (watches_traffic ? 90 : 50) : 35);
        for (const VerbInfo& verb : verbs())
            if (active[verb.group] && (verb.effect == Effect::creates || percent(75)))
                episode_.verbs.insert(episode_.verbs.end(), std::size_t{1} * verb.weight * (1 + below(3)), verb.verb);
        episode_.verbs.push_back(Verb::count);
        episode_.main = main;
        episode_.room = one_of(std::array<std::size_t, 5>{1, 2, 4, 1000, 1000});
        for (int count = below(5); count > 0; --count)
            episode_.picks.push_back(any_pick());
        episode_.freeing = one_of(std::array{Order::any, Order::oldest, Order::newest});
        // Unexpected messages are what libraries most often have pvars and events for.
        episode_.traffic = percent(main == VerbGroup::event ? 70 : 30) ? unexpected_message : below(traffic_forms);
        episode_.vigilance = one_of(std::array{0, 10, 35});
        episode_.eagerness = one_of(std::array{0, 50, 90});
        episode_.loyalty = one_of(std::array{0, 40, 75});
    }

    /// Most episodes leave few handles behind, so that a table is now and then empty and is filled again.
    void end_episode()
    {
        if (percent(8))
            return close_all();
        if (depth_ > 1 && percent(50))
            nest(Verb::close, depth_ - 1);
        for (const Verb verb : {Verb::event_free, Verb::pvar_free, Verb::session_free, Verb::cvar_free}) {
            const std::size_t left = percent(60) ? 0 : 6;
            while (live_[info_of(verb).pool].size() > left)
                take(verb);
        }
    }

    void nest(Verb verb, int times)
    {
        add({.verb = verb, .form = below(4), .times = times});
        depth_ += verb == Verb::open ? times : -times;
    }

    void close_all()
    {
        if (depth_ > 0)
            nest(Verb::close, depth_);
        std::erase_if(live_, [](const auto& pool) { return pool.first != Pool::comm; });
    }

    /// Messages cost far more than calls of the tool interface, above all between ranks that share a core.
    bool affords(const Step& step)
    {
        const bool alone = ranks_ == 1 || (step.verb == Verb::traffic && step.form == 0);
        const int budget = step.verb == Verb::workload ? (alone ? 16 : 6)
                                                       : (alone                               ? 1500
                                                          : episode_.main == VerbGroup::event ? 600
                                                                                              : 300);
        int& spent = spent_[{step.verb == Verb::workload, alone}];
        if (!in_mpi_ || std::int64_t{spent} * length_ > std::int64_t{budget} * (size() + length_ / 4))
            return false;
        ++spent;
        return true;
    }

    int slot_in(Pool pool, Order order = Order::any)
    {
        const std::vector<int>& slots = live_[pool];
        if (slots.empty())
            return 0;
        if (order != Order::any && percent(85))
            return order == Order::oldest ? slots.front() : slots.back();
        if (!percent(episode_.loyalty) || std::ranges::count(slots, latest_[pool]) == 0)
            latest_[pool] = one_of(slots);
        return latest_[pool];
    }

    Step step_for(Verb verb)
    {
        Step step{.verb = verb, .pick = episode_.picks.empty() ? any_pick() : one_of(episode_.picks)};
        step.form = verb != Verb::traffic ? below(240) : percent(60) ? episode_.traffic : below(traffic_forms);
        if (verb == Verb::workload)
            step.pick = below(100'000);
        if (verb == Verb::pvar_bind && live_[Pool::session].empty())
            take(Verb::session_create);
        if (verb == Verb::pvar_bind)
            step.session = slot_in(Pool::session);
        if (verb == Verb::pvar_foreign && !live_[Pool::session].empty())
            step.session = one_of(live_[Pool::session]);
        if ((verb == Verb::traffic || info_of(verb).effect == Effect::creates) && percent(40))
            step.comm = slot_in(Pool::comm);
        return step;
    }

    void take(Verb verb)
    {
        const VerbInfo& info = info_of(verb);
        if (info.group == VerbGroup::lifecycle)
            return verb == Verb::open || depth_ > 1 ? nest(verb, 1) : take(Verb::count);
        Step step = step_for(verb);
        if (info.group == VerbGroup::mpi && !affords(step)) {
            // In its place, traffic that stays within the rank.
            step = {Verb::traffic};
            return affords(step) ? add(step) : take(Verb::count);
        }
        std::vector<int>& slots = live_[info.pool];
        if (info.effect == Effect::creates) {
            step.slot = latest_[info.pool] = slots.emplace_back(++slots_);
            sessions_[step.slot] = step.session;
        } else if (info.pool != Pool::none) {
            if (slots.empty())
                return take(verb_that(Effect::creates, info.pool));
            step.slot = slot_in(info.pool, info.effect == Effect::frees ? episode_.freeing : Order::any);
        }
        if (info.effect == Effect::frees) {
            std::erase(slots, step.slot);
            std::erase_if(live_[Pool::pvar], [&](int handle) { return sessions_[handle] == step.slot; });
        }
        add(step);
    }

    /// An episode with little room also frees less.
    bool has_room_for(Verb verb)
    {
        const VerbInfo& info = info_of(verb);
        if (info.effect == Effect::frees && episode_.room <= 2)
            return percent(30);
        return info.effect != Effect::creates || live_[info.pool].size() < episode_.room;
    }

    /// A step of the episode, and those that would show what it has done to the handles.
    void take_any()
    {
        Verb verb = one_of(episode_.verbs);
        for (int tries = 0; tries < 4 && !has_room_for(verb); ++tries)
            verb = one_of(episode_.verbs);
        take(verb);
        const Step last = steps_.back();
        // What a step has done to a registration shows only in the next event.
        if (info_of(last.verb).group == VerbGroup::event && percent(20 + episode_.vigilance))
            take(Verb::traffic);
        if (last.verb == Verb::pvar_bind && percent(episode_.eagerness)) {
            add({.verb = Verb::pvar_start, .slot = last.slot});
            take(Verb::traffic);
        }
        if (last.verb == Verb::event_bind && percent(episode_.eagerness))
            add({.verb = Verb::event_listen, .slot = last.slot, .form = below(16) + 20 * below(2)});
        if (!percent(episode_.vigilance))
            return;
        constexpr std::size_t most = 4;
        for (const Verb read : {Verb::cvar_read, Verb::pvar_read}) {
            const std::vector<int>& slots = live_[info_of(read).pool];
            const std::size_t first = slots.size() > most && percent(70) ? slots.size() - most : 0;
            for (std::size_t i = first; i < std::min(slots.size(), first + most); ++i)
                add({.verb = read, .slot = slots[i]});
        }
    }

    static Verb verb_that(Effect effect, Pool pool)
    {
        const auto fits = [&](const VerbInfo& verb) { return verb.effect == effect && verb.pool == pool; };
        return std::ranges::find_if(verbs(), fits)->verb;
    }

    void interlude()
    {
        for (int count = below(6); count > 0; --count)
            take_any();
    }

    /// Does one thing many times: deep nesting, many live handles, or a long row of the same call.
    void crowd()
    {
        const int times = one_of(crowd_sizes);
        const int kind = below(7);
        if (kind == 0) {
            nest(Verb::open, times);
            interlude();
            if (depth_ > 1)
                nest(Verb::close, percent(70) ? depth_ - 1 : 1 + below(depth_ - 1));
        } else if (kind == 1) {
            take(one_of(episode_.verbs));
            // Binding into a slot frees what it holds, so this is also how handles come and go.
            if (const VerbGroup group = info_of(steps_.back().verb).group;
                group != VerbGroup::lifecycle && group != VerbGroup::mpi && steps_.back().verb != Verb::pvar_compare)
                steps_.back().times = times;
        } else {
            const Pool pool = one_of(std::array{Pool::cvar, Pool::pvar, Pool::pvar, Pool::session, Pool::event});
            crowd_of(pool, pool == Pool::event ? std::min(times, 260) : times);
        }
    }

    void crowd_of(Pool pool, int times)
    {
        Step made = step_for(verb_that(Effect::creates, pool));
        made.slot = slots_ + 1;
        made.times = times;
        made.stride = 1;
        slots_ += times;
        add(made);
        const auto over_all = [&](Verb verb, int stride) {
            Step step = step_for(verb);
            step.slot = stride > 0 ? made.slot : made.slot + times - 1;
            step.stride = stride;
            step.times = (times + std::abs(stride) - 1) / std::abs(stride);
            add(step);
        };
        // The first and the last take part in whatever else goes on.
        for (const int slot : {made.slot, made.slot + times - 1}) {
            live_[pool].push_back(slot);
            sessions_[slot] = made.session;
        }
        for (int round = 1 + below(5); round > 0; --round) {
            const VerbInfo* use = nullptr;
            while (!use || use->pool != pool || use->effect != Effect::uses || use->verb == Verb::pvar_compare ||
                   below(16) >= use->weight)
                use = &verbs()[below(verbs().size())];
            over_all(use->verb, percent(70) ? 1 : -1);
            if (pool == Pool::pvar && percent(50))
                add({.verb = Verb::pvar_all, .slot = made.session, .form = below(3)});
            interlude();
            if (percent(15))
                over_all(verb_that(Effect::frees, pool), one_of(std::array{2, -2, 3}));
        }
        over_all(verb_that(Effect::frees, pool), percent(50) ? 1 : -1);
        std::erase_if(live_[pool], [&](int slot) { return made.touches(slot); });
    }

    /// Sets and takes away the callback and the dropped handler of one registration, with an event in every state. What
    /// one state leaves behind for another takes too many exact steps to come about in an episode.
    void switch_one_registration()
    {
        constexpr int removal_of_callback = 16;
        constexpr int removal_of_handler = 3;
        const int turns = std::min(length_ / 10, 40);
        const int slot = ++slots_;
        const int level = static_cast<int>(switching_() % 4);
        bool listens = false;
        bool handles_losses = false;
        add({.verb = Verb::event_bind, .slot = slot, .pick = static_cast<int>(switching_() % 12)});
        for (int turn = 0; turn < turns; ++turn) {
            if (switching_() % 2 == 0) {
                add({.verb = Verb::event_listen, .slot = slot, .form = level + (listens ? removal_of_callback : 0)});
                listens = !listens;
            } else {
                add({.verb = Verb::event_losses, .slot = slot, .form = handles_losses ? removal_of_handler : 0});
                handles_losses = !handles_losses;
            }
            add({.verb = Verb::traffic, .form = unexpected_message});
        }
        add({.verb = Verb::event_free, .slot = slot});
    }

    std::mt19937_64 random_, switching_;
    int length_ = 0, ranks_;
    Steps steps_;
    Episode episode_;
    bool in_mpi_ = false;
    int depth_ = 0, slots_ = 0;
    std::map<Pool, std::vector<int>> live_; ///< oldest first
    std::map<Pool, int> latest_;
    std::map<int, int> sessions_; ///< of pvar handles
    std::map<std::pair<bool, bool>, int> spent_;
};

} // namespace

Steps generate(std::uint64_t seed, int length, int ranks)
{
    return Generator(seed, length, ranks).program();
}

} // namespace mpitcheck::explore
