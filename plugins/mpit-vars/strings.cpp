// The convention for returning strings, on every string of every call that returns one.
#include "harness/caselib/common/phases.hpp"

#include <mpitcheck/narrowing.hpp>

#include <set>

using namespace mpitcheck::sdk;

namespace {

/// The arguments for one string.
struct Pair {
    char* buffer;
    int* length;
};

/// One call, and the strings that it gives in a full query.
struct Source {
    std::string subject;
    std::function<int(Pair name, Pair description)> call;
    std::string name;
    std::optional<std::string> description;
};

/// One string of a source.
struct Text {
    const Source& source;
    bool is_name;
    const std::string& full;

    const char* what() const { return is_name ? "name" : "description"; }
    int size() const { return static_cast<int>(full.size()); }

    int call(char* buffer, int* length) const
    {
        std::array<char, 8> spare{};
        int spare_length = spare.size();
        const Pair own{buffer, length};
        const Pair other{spare.data(), &spare_length};
        return is_name ? source.call(own, other) : source.call(other, own);
    }

    /// False if the call failed, which is a finding unless the entity has gone inactive.
    bool fetch(char* buffer, int* length) const
    {
        const int code = call(buffer, length);
        return code != MPI_T_ERR_INVALID_INDEX && EXPECT_CLASS(code, MPI_SUCCESS);
    }

    void expect_length(int length, const std::vector<int>& accepted) const
    {
        EXPECT(length == accepted.front() || length == accepted.back(),
               fmt::format("the length of the {} plus one", what()), "another length",
               fmt::format("{} for a string of {} characters", length, size()));
    }
};

void add_enumeration(std::vector<Source>& sources, const Entity& owner)
{
    const MPI_T_enum handle = owner.enumeration;
    sources.push_back({"enumeration of " + owner.subject,
                       [handle](Pair name, Pair) {
                           int count = 0;
                           return MPI_T_enum_get_info(handle, &count, name.buffer, name.length);
                       },
                       enumeration_name(handle)});
    int position = 0;
    for (const EnumItem& item : enumeration_items(handle)) {
        sources.push_back({fmt::format("item {} of {}", position, owner.subject),
                           [handle, position](Pair name, Pair) {
                               int value = 0;
                               return MPI_T_enum_get_item(handle, position, &value, name.buffer, name.length);
                           },
                           item.name});
        ++position;
    }
}

std::vector<Source> all_sources()
{
    std::vector<Source> sources;
    std::set<MPI_T_enum> seen;
    for (const Area* area : areas()) {
        with_subject(area->name, [&] {
            for (const Entity& entity : entities(*area)) {
                const auto call = [area, index = entity.index](Pair name, Pair description) {
                    Entity rest;
                    Outputs outputs = rest.outputs();
                    outputs.name = name.buffer, outputs.name_length = name.length;
                    outputs.description = description.buffer, outputs.description_length = description.length;
                    const int code = area->get_info(index, outputs);
                    if (code == MPI_SUCCESS && !area->numbers.empty() && (!name.length || !description.length))
                        EXPECT(rest.numbers.front() != unwritten, "the other outputs filled",
                               "no " + area->numbers.front());
                    return code;
                };
                sources.push_back({area->name + " " + entity.subject, call, entity.name, entity.description});
                if (entity.has_enumeration() && (!area->has_datatype || entity.datatype == MPI_INT) &&
                    is_asked_for(entity.name) && seen.insert(entity.enumeration).second)
                    with_subject("enumeration of " + entity.subject, [&] { add_enumeration(sources, entity); });
            }
        });
    }
    return some(std::move(sources), "named entity");
}

void for_each_text(void (*check)(const Text&))
{
    const auto check_one = [&](const Text& text) {
        const Checking checking(text.what(), text.full.empty() ? "empty string" : "");
        check(text);
    };
    sweep(all_sources(), [&](const Source& source) {
        check_one({source, true, source.name});
        if (source.description)
            check_one({source, false, *source.description});
    });
}

void check_overrun(const GuardedBuffer& buffer)
{
    under("string.no-overrun");
    buffer.expect_intact();
}

} // namespace

CASE("string/fits", every_phase(), rule("string.fits.content string.fits.length string.no-overrun"))
{
    for_each_text([](const Text& text) {
        // Both kinds of size query against the full string; where only one differs, it is that one's finding.
        const GuardedBuffer unused(text.size() + 2);
        int by_null = 0;
        int by_zero = 0;
        under("string.null-buffer");
        if (text.call(nullptr, &by_null) == MPI_SUCCESS && text.call(unused.data(), &by_zero) == MPI_SUCCESS &&
            by_null == by_zero) {
            under("string.fits.content");
            EXPECT(by_null <= text.size() + 1, fmt::format("a {} as long as the size query says", text.what()),
                   "a shorter one");
        }
        for (const int room : {text.size() + 1, text.size() + 2, text.size() + 70}) {
            const GuardedBuffer buffer(room);
            int length = room;
            under("string.fits.content");
            if (!text.fetch(buffer.data(), &length))
                return;
            EXPECT(buffer.terminated() && buffer.text() == text.full,
                   fmt::format("the whole {} and a null", text.what()),
                   buffer.text().starts_with(text.full) ? "no null after it" : "another string",
                   fmt::format("in {} bytes", room));
            under("string.fits.length");
            text.expect_length(length, {text.size() + 1});
            check_overrun(buffer);
        }
    });
}

CASE("string/truncated", every_phase(), rule("string.truncate.content string.truncate.length string.no-overrun"))
{
    for_each_text([](const Text& text) {
        for (const int room : std::set{1, 2, text.size() / 2, text.size()}) {
            if (room < 1 || room > text.size())
                continue;
            const GuardedBuffer buffer(room);
            int length = room;
            under("string.truncate.content");
            if (!text.fetch(buffer.data(), &length))
                return;
            EXPECT(buffer.terminated() && buffer.text() == std::string_view(text.full).substr(0, room - 1),
                   fmt::format("the start of the {} and a null", text.what()),
                   buffer.terminated() ? "another string" : "no terminating null", fmt::format("in {} bytes", room));
            under("string.truncate.length");
            text.expect_length(length, {text.size() + 1, room});
            check_overrun(buffer);
        }
    });
}

CASE("string/size_query", every_phase(), rule("string.null-buffer string.zero-length"))
{
    for_each_text([](const Text& text) {
        under("string.null-buffer");
        for (int length : {0, 1, text.size() + 100})
            if (text.fetch(nullptr, &length))
                text.expect_length(length, {text.size() + 1});
        under("string.zero-length");
        const GuardedBuffer buffer(text.size() + 1);
        if (int length = 0; text.fetch(buffer.data(), &length)) {
            text.expect_length(length, {text.size() + 1});
            // For a missing description the standard asks for a null, and makes no exception for a length of 0.
            const bool is_that_null = !text.is_name && text.full.empty() && buffer.terminated();
            EXPECT((buffer.untouched() || is_that_null) && buffer.intact(), "an untouched buffer", "a write to it");
        }
    });
}

CASE("string/null_length", every_phase(), rule("string.null-length"))
{
    for_each_text([](const Text& text) {
        const GuardedBuffer buffer(text.size() + 1);
        if (text.fetch(buffer.data(), nullptr))
            EXPECT(buffer.untouched() && buffer.intact(), "an untouched buffer", "a write to it");
        text.fetch(nullptr, nullptr);
    });
}

CASE("string/pairs_independent", every_phase(), rule("string.pairs-independent"))
{
    for_each_text([](const Text& text) {
        if (!text.source.description)
            return;
        std::vector<char> spare(text.source.name.size() + text.source.description->size() + 2);
        const auto beside = [&](char* other_buffer, std::optional<int> other_length) {
            std::string own(text.full.size() + 2, '\0');
            int length = text.size() + 1;
            const Pair pair{own.data(), &length};
            const Pair other{other_buffer, other_length ? &*other_length : nullptr};
            const int code = text.is_name ? text.source.call(pair, other) : text.source.call(other, pair);
            return code == MPI_SUCCESS ? std::optional(own.substr(0, own.find('\0'))) : std::nullopt;
        };
        // If it is also wrong when the other string is queried in full, it breaks another rule.
        if (beside(spare.data(), static_cast<int>(spare.size())) != text.full)
            return;
        for (const auto& got : {beside(nullptr, {}), beside(spare.data(), {}), beside(nullptr, 5),
                                beside(spare.data(), 0), beside(spare.data(), 2)})
            if (got)
                EXPECT(got == text.full, fmt::format("the same {} whatever is asked of the other string", text.what()),
                       "another one");
    });
}
