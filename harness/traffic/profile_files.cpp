#include "harness/traffic/profile_files.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

namespace mpitcheck {
namespace {

namespace fs = std::filesystem;

struct MatFile {
    std::string name;
    SymmetricEntry SymmetricCell::*matrix;
    std::uint64_t SymmetricEntry::*quantity;
};

std::vector<MatFile> mat_files()
{
    using C = SymmetricCell;
    using E = SymmetricEntry;
    std::vector<MatFile> files;
    for (const auto& [kind, matrix] :
         {std::pair{"pml", &C::pml}, {"coll", &C::coll}, {"osc", &C::osc}, {"all", &C::all}})
        for (const auto& [unit, quantity] : {std::pair{"msg", &E::messages}, {"size", &E::bytes}, {"avg", &E::average}})
            files.push_back({std::string("monitoring_") + kind + "_" + unit + ".mat", matrix, quantity});
    return files;
}

bool is_measured(const MatFile& file, const PerChannel<bool>& measured)
{
    const bool osc = measured[Channel::osc_sent] && measured[Channel::osc_received];
    if (file.matrix == &SymmetricCell::pml)
        return measured[Channel::pml];
    if (file.matrix == &SymmetricCell::coll)
        return measured[Channel::coll];
    if (file.matrix == &SymmetricCell::osc)
        return osc;
    return measured[Channel::pml] && measured[Channel::coll] && osc;
}

std::string json_row(const TrafficLine& row, Channel channel, std::uint64_t Flow::*quantity)
{
    nlohmann::json numbers = nlohmann::json::array();
    for (const Cell& cell : row)
        numbers.push_back(cell[channel].*quantity);
    return numbers.dump();
}

std::string json_member(const char* key, const nlohmann::json& value)
{
    // A library's version string need not be UTF-8.
    const std::string text = value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return std::string("  \"") + key + "\": " + text + ",\n";
}

} // namespace

// A file that has its final name only once it is complete. It takes text alone, because the profiled program owns the
// locale, which would group the digits of a streamed number.
class ProfileWriter::Draft {
public:
    explicit Draft(std::string path) : path_(std::move(path)), draft_(path_ + ".part"), stream_(draft_) { check(); }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft()
    {
        std::error_code ignored;
        fs::remove(draft_, ignored);
    }

    void write(const std::string& text)
    {
        stream_ << text;
        check();
    }

    void append(Draft& other)
    {
        other.close();
        stream_ << std::ifstream(other.draft_).rdbuf();
        check();
    }

    void close()
    {
        if (stream_.is_open())
            stream_.close();
        check();
    }

    void publish()
    {
        close();
        fs::rename(draft_, path_);
    }

private:
    void check() const
    {
        if (!stream_)
            throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    }

    std::string path_;
    fs::path draft_;
    std::ofstream stream_;
};

std::string prepare_profile_directory(const std::string& directory)
{
    std::error_code error;
    const fs::path path = fs::absolute(directory, error);
    if (!error)
        fs::create_directories(path, error);
    if (!error)
        fs::remove(path / profile_json_name, error);
    for (const MatFile& file : mat_files())
        if (!error)
            fs::remove(path / file.name, error);
    if (error)
        throw std::system_error(error, "cannot use '" + directory + "' for the profile");
    return path;
}

ProfileWriter::ProfileWriter(std::string directory, ProfileHeader header)
    : directory_(std::move(directory)), header_(std::move(header))
{
    const auto draft = [&](const std::string& name) { return std::make_unique<Draft>(directory_ + "/" + name); };
    for (const MatFile& file : mat_files())
        mat_files_.push_back(is_measured(file, header_.measured) ? draft(file.name) : nullptr);
    for (Channel channel : channels) {
        message_rows_[channel] = draft(std::string(name_of(channel)) + ".messages");
        byte_rows_[channel] = draft(std::string(name_of(channel)) + ".bytes");
    }
}

ProfileWriter::~ProfileWriter() = default;

void ProfileWriter::add_rank(const TrafficLine& row, const TrafficLine& column)
{
    if (next_rank_ == header_.ranks || std::ssize(row) != header_.ranks || std::ssize(column) != header_.ranks)
        throw std::runtime_error("a row does not fit a profile of " + std::to_string(header_.ranks) + " ranks");

    std::vector<SymmetricCell> cells;
    cells.reserve(row.size());
    for (int peer = 0; peer < header_.ranks; ++peer)
        cells.push_back(peer == next_rank_ ? diagonal(row[peer]) : symmetrize(row[peer], column[peer]));

    const std::vector<MatFile> files = mat_files();
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!mat_files_[i])
            continue;
        std::string line;
        for (const SymmetricCell& cell : cells)
            line.append(std::to_string(cell.*files[i].matrix.*files[i].quantity)).push_back(' ');
        mat_files_[i]->write(line + '\n');
    }

    const std::string lead = next_rank_ == 0 ? "\n      " : ",\n      ";
    for (Channel channel : channels) {
        message_rows_[channel]->write(lead + json_row(row, channel, &Flow::messages));
        byte_rows_[channel]->write(lead + json_row(row, channel, &Flow::bytes));
    }
    ++next_rank_;
}

void ProfileWriter::write_channel(Draft& json, Channel channel)
{
    if (!header_.measured[channel]) {
        json.write("null");
        return;
    }
    json.write("{\n    \"messages\": [");
    json.append(*message_rows_[channel]);
    json.write("],\n    \"bytes\": [");
    json.append(*byte_rows_[channel]);
    json.write("]\n  }");
}

void ProfileWriter::finish()
{
    if (next_rank_ != header_.ranks)
        throw std::runtime_error("the profile lacks the row of rank " + std::to_string(next_rank_));

    Draft json(directory_ + "/" + profile_json_name);
    json.write("{\n" + json_member("format", 1) + json_member("ranks", header_.ranks) +
               json_member("source", header_.source) + json_member("library", header_.library) +
               json_member("notes", header_.notes) + "  \"pml\": ");
    write_channel(json, Channel::pml);
    json.write(",\n  \"coll\": ");
    write_channel(json, Channel::coll);
    json.write(",\n  \"osc\": {\"sent\": ");
    write_channel(json, Channel::osc_sent);
    json.write(", \"received\": ");
    write_channel(json, Channel::osc_received);
    json.write("}\n}\n");

    // A full disk shows when a file is closed, so close them all before the first gets its name.
    json.close();
    std::erase(mat_files_, nullptr);
    for (const auto& file : mat_files_)
        file->close();
    for (const auto& file : mat_files_)
        file->publish();
    json.publish();
}

} // namespace mpitcheck
