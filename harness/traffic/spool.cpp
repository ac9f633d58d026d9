#include "harness/traffic/spool.hpp"

#include <fstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace mpitcheck::mpiuse {
namespace {

constexpr const char* spool_prefix = ".mpitcheck-spool-";
constexpr std::size_t records_to_write = 4096;
constexpr std::size_t records_to_read = 256;

[[noreturn]] void give_up(const char* action, const std::string& path)
{
    throw std::system_error(errno, std::generic_category(), std::string("cannot ") + action + " '" + path + "'");
}

} // namespace

std::string spool_path(const std::string& directory, int rank)
{
    return directory + '/' + spool_prefix + std::to_string(rank);
}

bool is_spool_name(const std::string& name)
{
    return name.starts_with(spool_prefix);
}

SpoolWriter::SpoolWriter(std::string path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666))
{
    if (file_ < 0)
        give_up("create", path_);
}

SpoolWriter::~SpoolWriter()
{
    if (file_ >= 0)
        ::close(file_);
}

std::uint64_t SpoolWriter::append(const Record& record)
{
    if (latest_.size() == records_to_write) {
        write(latest_.data(), latest_.size(), written_);
        written_ += latest_.size();
        latest_.clear();
    }
    latest_.push_back(record);
    return written_ + latest_.size() - 1;
}

void SpoolWriter::replace(std::uint64_t number, const Record& record)
{
    if (number >= written_)
        latest_.at(number - written_) = record;
    else
        write(&record, 1, number);
}

void SpoolWriter::close()
{
    write(latest_.data(), latest_.size(), written_);
    if (::close(std::exchange(file_, -1)) != 0)
        give_up("write", path_);
}

void SpoolWriter::write(const Record* records, std::size_t count, std::uint64_t first) const
{
    const auto* const bytes = reinterpret_cast<const char*>(records);
    const std::size_t size = count * sizeof(Record);
    for (std::size_t done = 0; done < size;) {
        const ssize_t more =
            pwrite(file_, bytes + done, size - done, static_cast<off_t>(first * sizeof(Record) + done));
        if (more < 0 && errno != EINTR)
            give_up("write", path_);
        done += more > 0 ? more : 0;
    }
}

bool SpoolReader::next(Record& record)
{
    if (position_ == ahead_.size()) {
        ahead_.resize(records_to_read);
        std::ifstream file(path_, std::ios::binary);
        file.seekg(static_cast<std::streamoff>(read_ * sizeof(Record)));
        file.read(reinterpret_cast<char*>(ahead_.data()), records_to_read * sizeof(Record));
        if (!file.is_open() || file.bad())
            give_up("read", path_);
        ahead_.resize(static_cast<std::size_t>(file.gcount()) / sizeof(Record));
        read_ += ahead_.size();
        position_ = 0;
    }
    if (ahead_.empty())
        return false;
    record = ahead_[position_++];
    return true;
}

} // namespace mpitcheck::mpiuse
