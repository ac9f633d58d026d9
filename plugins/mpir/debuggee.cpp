// mpir-debuggee DIRECTORY DEBUGGER [PREFIX...]: the MPI program of the plugin mpir. Once MPI_Init has returned, each
// rank says who it is in DIRECTORY/rank-N, and it ends when DIRECTORY/finish is not empty. job.cpp reads and writes
// those.
//
// The launcher is to start this very program, since its table names what it starts. So the ranks get their settings by
// running themselves again behind PREFIX. The descendants of the process DEBUGGER may trace them.

#include "harness/model/environment.hpp"

#include <mpi.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include <ifaddrs.h>
#include <netdb.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

// Ends a rank whose launcher has been lost.
constexpr unsigned longest_life_seconds = 900;

std::string host_addresses()
{
    ifaddrs* interfaces = nullptr;
    if (getifaddrs(&interfaces) != 0)
        return "";
    std::string addresses;
    for (const ifaddrs* it = interfaces; it; it = it->ifa_next) {
        std::array<char, NI_MAXHOST> text{};
        if (it->ifa_addr &&
            getnameinfo(it->ifa_addr, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0)
            addresses += std::string(text.data()) + ' ';
    }
    freeifaddrs(interfaces);
    return addresses;
}

int run_behind_prefix(int argc, char** argv)
{
    std::vector<char*> words(argv + 3, argv + argc);
    words.insert(words.end(), {argv[0], argv[1], argv[2], nullptr});
    execvp(words.front(), words.data());
    perror(words.front());
    return 127;
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 3) {
        std::cerr << "usage: mpir-debuggee DIRECTORY DEBUGGER [PREFIX...]\n";
        return 2;
    }
    if (argc > 3)
        return run_behind_prefix(argc, argv);
    const fs::path directory = argv[1];
    prctl(PR_SET_PTRACER, std::strtoul(argv[2], nullptr, 10));
    alarm(longest_life_seconds);

    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const fs::path report = directory / ("rank-" + std::to_string(rank));
    std::error_code unknown;
    const char* job = std::getenv("PMIX_NAMESPACE");
    std::ofstream(report) << size << '\n'
                          << getpid() << '\n'
                          << mpitcheck::host_name() << '\n'
                          << fs::read_symlink("/proc/self/exe", unknown).string() << '\n'
                          << (job ? job : "") << '\n'
                          << host_addresses() << '\n';
    while (std::ifstream(directory / "finish").get() == EOF) {
        // Another rank may need this one's help to get out of MPI_Init.
        int found = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        usleep(10'000);
    }
    MPI_Finalize();
    std::ofstream(report, std::ios::app) << "finalized\n";
    return 0;
}
