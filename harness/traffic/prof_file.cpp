#include "harness/traffic/prof_file.hpp"

#include <sstream>
#include <stdexcept>
#include <string>

namespace mpitcheck::monitoring {

TrafficLine read_prof(std::istream& text, int rank, int ranks)
{
    constexpr PerChannel<const char*> kinds{{"E", "C", "S", "R"}};
    TrafficLine row(ranks);
    for (std::string line; std::getline(text, line);) {
        std::istringstream fields(line);
        std::string kind, bytes_word, messages_word;
        fields >> kind;
        for (Channel channel : channels) {
            if (kind != kinds[channel])
                continue;
            int own = -1, peer = -1;
            Flow flow;
            fields >> own >> peer >> flow.bytes >> bytes_word >> flow.messages >> messages_word;
            if (!fields || bytes_word != "bytes" || messages_word != "msgs" || own != rank || peer < 0 || peer >= ranks)
                throw std::runtime_error("the line '" + line.substr(0, 60) + "'");
            row[peer][channel] += flow;
        }
    }
    return row;
}

} // namespace mpitcheck::monitoring
