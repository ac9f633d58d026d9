#include "plugins/spc-counter/dump_text.hpp"

#include <sstream>

namespace mpitcheck::spc {

Dump read_dump(std::istream& text)
{
    Dump dump;
    int rank = -1;
    for (std::string line; std::getline(text, line);) {
        // Each line may begin with the host and the process id.
        const std::string heading = "MPI_COMM_WORLD Rank ";
        if (const auto at = line.find(heading); at != std::string::npos) {
            if (std::istringstream(line.substr(at + heading.size())) >> rank)
                dump.try_emplace(rank);
        } else if (const auto prefix = line.find("OMPI_"); prefix != std::string::npos && rank >= 0) {
            std::string name, arrow;
            std::uint64_t value = 0;
            if (std::istringstream(line.substr(prefix + 5)) >> name >> arrow >> value && arrow == "->")
                dump[rank][name.starts_with("SPC_") ? name.substr(4) : name] = value;
        }
    }
    return dump;
}

} // namespace mpitcheck::spc
