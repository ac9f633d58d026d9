#include "fixtures/fuzz/schedule_flaw.hpp"
#include "harness/traffic/request_table.hpp"

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <random>

using namespace mpitcheck::mpiuse;

namespace {

const std::string header = "# stic etic dtic step rank otherrank type itype subtype isubtype activation tag size sum\n";
const std::string send_row = "5 5 0 1 0 1 send 23 xv 9 1 7 100 100\n";
const std::string receive_row = "6 6 0 1 1 0 recv 24 xv 9 1 7 100 100\n";

std::string refusal(const std::string& text, const LogOptions& options = {})
{
    try {
        check_memory(log_of_text(text, options), options);
    } catch (const LogError& error) {
        return error.what();
    }
    return "";
}

struct Message {
    int step, source, destination;
    std::string subtype;
    std::uint64_t tag, size;
    auto operator<=>(const Message&) const = default; // NOLINT(modernize-use-nullptr): the compiler's own 0
};

std::vector<Message> sorted(std::vector<Message> messages)
{
    std::sort(messages.begin(), messages.end());
    return messages;
}

std::vector<Message> messages_of(const Log& log)
{
    std::vector<Message> messages;
    for (const auto& [number, step] : log.steps)
        for (const auto& [rank, own] : step)
            for (const Posting& it : own.postings)
                if (it.send)
                    messages.push_back({number, rank, it.peer, log.subtypes[it.subtype], it.tag, it.size});
    return sorted(messages);
}

/// Random traffic with repeated keys, empty and self messages and huge tags, written in a random one of the spellings.
class Writer {
public:
    explicit Writer(unsigned seed) : random_(seed)
    {
        const int ranks = 1 + below(6);
        for (int left = 1 + below(120); left > 0; --left)
            messages.push_back({below(3), below(ranks), below(ranks), fmt::format("kind{}", below(3)),
                                below(8) == 0 ? UINT64_MAX - below(2) : below(4), below(5) == 0 ? 0U : below(60'000)});
    }

    int below(int bound) { return static_cast<int>(random_() % bound); }

    std::string text()
    {
        std::map<std::pair<int, int>, std::vector<std::pair<const Message*, bool>>> by_rank;
        for (const Message& it : messages) {
            by_rank[{it.step, it.source}].emplace_back(&it, true);
            by_rank[{it.step, it.destination}].emplace_back(&it, false);
        }
        std::vector<std::string> files;
        files.reserve(by_rank.size());
        for (const auto& entry : by_rank)
            files.push_back(file_of(entry.second));
        std::shuffle(files.begin(), files.end(), random_);
        std::string whole;
        for (const std::string& file : files)
            whole += file;
        return whole;
    }

    std::vector<Message> messages;

private:
    std::string file_of(const std::vector<std::pair<const Message*, bool>>& postings)
    {
        const std::string gap = std::array{" ", "\t", "   "}[below(3)];
        const std::string end = std::array{"\n", "\r\n", " \n", "\n\n"}[below(4)];
        std::vector<std::string> columns{"stic",    "step",     "rank",       "otherrank", "type", "itype",
                                         "subtype", "isubtype", "activation", "tag",       "size", "rid"};
        std::shuffle(columns.begin(), columns.end(), random_);
        std::string text = below(2) == 0 ? "\xef\xbb\xbf#" : "#";
        for (const std::string& column : columns)
            text += gap + column;
        text += end;
        for (const auto& [it, send] : postings) {
            for (const bool posting : {true, false}) {
                std::map<std::string, std::string> fields{
                    {"stic", std::to_string(below(1000))},
                    {"step", std::to_string(it->step)},
                    {"rank", std::to_string(send ? it->source : it->destination)},
                    {"otherrank", std::to_string(send ? it->destination : it->source)},
                    {"type", send ? "send" : "recv"},
                    {"itype", std::to_string(below(30))},
                    {"subtype", it->subtype},
                    {"isubtype", std::to_string(below(30))},
                    {"activation", posting ? "1" : "0"},
                    {"tag", std::to_string(it->tag)},
                    {"size", (posting ? "" : "-") + std::to_string(it->size)},
                    {"rid", "0x7f"}};
                for (const std::string& column : columns)
                    text += (column == columns[0] ? "" : gap) + fields[column];
                text += end;
            }
        }
        return text + "##" + end + "## Number of requests: 0" + end;
    }

    std::mt19937 random_;
};

constexpr unsigned seeds = 150;

} // namespace

BOOST_AUTO_TEST_SUITE(mpiuse)

BOOST_AUTO_TEST_CASE(refusals_have_file_line_and_cause)
{
    const std::string good = header + send_row + receive_row;
    const std::vector<std::pair<std::string, std::string>> table{
        {good + "5 5 0 1 0 1 send 23 xv 9 1 7",
         "log:4: the row has 12 fields, not 14 as in the header of line 1; is it cut short?"},
        {good + "5 5 0 1 0 1 send 23 xv 9 1 7 1 1 1\n", "log:4: the row has 15 fields, not 14"},
        {good + "5 5 0 1 0 1 send 23 xv 9 1 7 1e3 1\n", "log:4: size is '1e3', not a whole number"},
        {good + "5 5 0 1 0 1 send 23 xv 9 1 7 -1 1\n", "log:4: size is '-1', but must not be negative"},
        {good + "5 5 0 1 0 1 send 23 xv 9 1 18446744073709551616 1 1\n", "log:4: tag is '18446744073709551616', which"},
        {good + "5 5 0 1 0 -1 send 23 xv 9 1 7 1 1\n", "log:4: otherrank is '-1', but must be from 0 to 999999"},
        {good + "5 5 0 1 0 1 put 23 xv 9 1 7 1 1\n", "log:4: type is 'put', not send or recv"},
        {good + "5 5 0 1 0 1 send 23 xv 9 2 7 1 1\n", "log:4: activation is '2'"},
        {good + "5 5 0 1 0 1 send 23 xv 9 1 7 1073741825 1\n", "log:4: a size of 1073741825 bytes is past the memory"},
        {good + send_row, "log:4: step 1: the send of rank 0 to rank 1 (subtype xv, tag 7, 100 bytes) is unmatched"},
        {good + receive_row, "log:4: step 1: the receive of rank 1 from rank 0 (subtype xv, tag 7, 100 bytes) is unm"},
        {send_row, "rank 1 has no rows in this step; is a file missing?"},
        {send_row + "6 6 0 1 1 0 recv 24 rho 9 1 7 100 100\n", "rank 1 posts no receive for it"},
        {send_row + "6 6 0 1 1 0 recv 24 xv 9 1 7 99 99\n", "differs in size from its receive of 99 bytes at log:2"},
        {"# dtic step rank otherrank itype isubtype activation tag size sum\n",
         "log:1: the header has no column 'type'"},
        {"# step rank otherrank type subtype activation tag size tag\n",
         "log:1: the header has the column 'tag' twice"},
        {header, "log: no message is posted"},
        {"", "log: no message is posted"},
        {std::string(100'000, '1'), "log:1: the line is longer than"},
        {std::string("\xff\xfe#\0 \0", 6), "log:1: null bytes"},
        {"\x1f\x8b\x08", "log:1: the file is compressed"},
    };
    for (const auto& [text, cause] : table)
        BOOST_TEST(refusal(text).find(cause) != std::string::npos, refusal(text) << " lacks " << cause);
    BOOST_TEST(refusal(good) == "");
}

BOOST_AUTO_TEST_CASE(headers_and_last_newlines_are_optional)
{
    const std::vector<Message> wanted{{1, 0, 1, "xv", 7, 100}};
    BOOST_TEST((messages_of(log_of_text(send_row + receive_row.substr(0, receive_row.size() - 1))) == wanted));
    BOOST_TEST(
        (messages_of(log_of_text("# the size of each tag, by rank and step\n" + send_row + receive_row)) == wanted));
}

BOOST_AUTO_TEST_CASE(a_rank_in_two_files_is_refused)
{
    LogBuilder builder({});
    std::istringstream first(send_row + receive_row);
    std::istringstream second(first.str());
    builder.add(first, "a");
    BOOST_CHECK_EXCEPTION(builder.add(second, "b"), LogError, [](const LogError& error) {
        return std::string_view(error.what()).starts_with("b:1: rank 0 of step 1 is also in a");
    });
}

BOOST_AUTO_TEST_CASE(other_steps_count_for_the_ranks_and_need_not_match)
{
    const Log log = log_of_text(send_row + receive_row + "5 5 0 2 0 6 send 23 xv 9 1 7 1 1\n", {.step = 1});
    BOOST_TEST(log.ranks == 7);
    BOOST_TEST(log.steps.size() == 1U);
}

BOOST_AUTO_TEST_CASE(buffers_that_cannot_be_apart_count_together)
{
    const std::string text = "5 5 0 1 0 1 send 23 xv 9 1 7 600000 0\n6 6 0 1 1 0 recv 24 xv 9 1 7 600000 0\n";
    BOOST_TEST(refusal(text, {.memory = 1 << 20}) == "");
    BOOST_TEST(refusal(text, {.memory = 1 << 20, .folding = {1}}).starts_with("log:1: step 1: with this size"));
}

BOOST_AUTO_TEST_CASE(a_process_keeps_only_its_own_messages)
{
    const std::string others = "5 5 0 1 2 3 send 23 xv 9 1 7 1 1\n5 5 0 1 3 2 recv 24 xv 9 1 7 1 1\n";
    const Log log = log_of_text(send_row + receive_row + others, {.folding = {4}, .process = 1});
    BOOST_TEST((messages_of(log) == std::vector<Message>{{1, 0, 1, "xv", 7, 100}}));
    BOOST_TEST(schedule(log, 1, {.folding = {4}, .process = 1}, 7).at(0).wire_tag == 7);
}

BOOST_AUTO_TEST_CASE(any_spelling_gives_the_messages_that_were_written)
{
    for (unsigned seed = 0; seed < seeds; ++seed) {
        Writer writer(seed);
        BOOST_TEST((messages_of(log_of_text(writer.text())) == sorted(writer.messages)), "seed " << seed);
    }
}

BOOST_AUTO_TEST_CASE(both_ends_agree_under_any_folding_tag_limit_and_memory)
{
    unsigned played = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        Writer writer(seed);
        const std::string text = writer.text();
        const LogOptions options{.memory = std::uint64_t{1} << (19 + writer.below(4)),
                                 .folding = {1 + writer.below(7)}};
        if (!refusal(text, options).empty())
            continue;
        ++played;
        BOOST_TEST(schedule_flaw(text, options, std::array{0, 2, 32767}[seed % 3]) == "", "seed " << seed);
    }
    BOOST_TEST(played > seeds * 9 / 10);
}

BOOST_AUTO_TEST_CASE(a_damaged_log_is_refused_or_still_playable)
{
    unsigned refused = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        Writer writer(seed);
        std::string text = writer.text();
        const std::size_t place = writer.below(static_cast<int>(text.size()));
        if (seed % 3 == 0)
            text.resize(place);
        else
            text[place] = seed % 3 == 1 ? static_cast<char>(writer.below(256)) : "019 -\n#"[writer.below(7)];
        const std::string cause = refusal(text, {.folding = {2}});
        refused += cause.empty() ? 0 : 1;
        BOOST_TEST((cause.empty() ? schedule_flaw(text, {.folding = {2}}, 5).empty() : cause.starts_with("log:")),
                   "seed " << seed);
    }
    BOOST_TEST(refused > seeds / 2);
}

BOOST_AUTO_TEST_CASE(a_table_line_reads_back)
{
    RequestRow row{1, 2, 3, 4, true, "xv", UINT64_MAX, 5, 6, {7, 8}, true};
    for (const int duration : {20, 10, 30})
        row.timing.add_test(duration);
    const std::string line = table_line(row);
    BOOST_TEST(line == "1\t2\t3\t4\tsend\txv\t18446744073709551615\t5\t6\t7\t8\t3\t60\t10\t30\t1\n");
    BOOST_TEST(table_line(parse_table_line(line).value()) == line);
    BOOST_TEST(!parse_table_line(line.substr(0, line.size() - 3)));
    BOOST_TEST(!parse_table_line(std::string(table_header())));
}

BOOST_AUTO_TEST_CASE(paths_survive_being_one_parameter)
{
    const std::vector<std::string> paths{"/a:b", "c\\", "d e"};
    BOOST_TEST(split_paths(join_paths(paths)) == paths);
}

BOOST_AUTO_TEST_SUITE_END()
