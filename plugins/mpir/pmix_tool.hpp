// This process as a PMIx tool, which is what a debugger is to the launcher of Open MPI 5. There can be one at a time.
#pragma once

#include "plugins/mpir/table.hpp"

#include <stdexcept>

namespace mpitcheck::mpir {

/// A PMIx call that failed: `what()` is the name of its status.
struct PmixError : std::runtime_error {
    PmixError(const char* function, const char* status) : std::runtime_error(status), call(function) {}
    const char* call;
};

/// All of it throws PmixError.
class PmixTool : boost::noncopyable {
public:
    /// A tool that will start a launcher.
    PmixTool();
    /// A tool that connects to the launcher with this process id.
    explicit PmixTool(pid_t launcher);
    /// One that connects to the launcher by its namespace, or by its whole address.
    enum class By { name, address };
    PmixTool(By way, const std::string& address);
    ~PmixTool();

    /// Starts the launcher, connects to it, and has it start its job with the ranks held in MPI_Init.
    void launch(const std::vector<std::string>& command) const;
    /// The namespace of that job, once the launcher has said that it is ready for a debugger.
    std::optional<std::string> ready_job() const;
    void release(const std::string& job) const;

    /// Of the launcher that it is connected to.
    std::string launcher_address() const;
    /// The namespaces of the launcher's jobs, other than this tool's own.
    std::vector<std::string> jobs() const;
    Table table(const std::string& job) const;
};

} // namespace mpitcheck::mpir
