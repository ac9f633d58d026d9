// The workloads for the functions that traffic does not need. Each checks what its calls give.
//
// One that is named after a function is left out where the library lacks that function. So a function of a later
// version has a workload of its own, or shares it with others of that version.
#pragma once

#include "harness/caselib/workloads/participant.hpp"

namespace mpitcheck::workloads {

std::vector<Workload> further_messages(); // on two ranks or more
std::vector<Workload> request_calls();
std::vector<Workload> reduction_operations();
std::vector<Workload> window_calls();
std::vector<Workload> file_calls(const std::string& directory);
std::vector<Workload> datatype_constructors();
std::vector<Workload> datatype_queries();
std::vector<Workload> group_calls();
std::vector<Workload> communicator_calls(); // on two ranks or more
std::vector<Workload> topology_calls();
std::vector<Workload> attribute_calls();
std::vector<Workload> error_calls(const std::string& directory);
std::vector<Workload> info_calls();
std::vector<Workload> environment_calls();
std::vector<Workload> session_calls();
std::vector<Workload> handle_conversions(const std::string& directory);
// With the arguments that wrappers break on; twists.hpp has those that any workload can be given.
std::vector<Workload> unfriendly_messages(); // on two ranks or more
std::vector<Workload> collectives_in_place(Form form);
std::vector<Workload> file_errors(const std::string& directory);
std::vector<Workload> messages_between_groups(); // both on three ranks or more, so that the groups differ in size
std::vector<Workload> collectives_between_groups(Form form);
// MPI_T must be open for these.
std::vector<Workload> variable_calls();
std::vector<Workload> event_calls();

// Unlike other objects, it is finalized after a failed call too: a process that leaves it open has not ended MPI.
class OpenSession : boost::noncopyable {
public:
    explicit OpenSession(Participant& self) { CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session_)); }
    // NOLINTNEXTLINE(bugprone-exception-escape): a library that opens a session can finalize it
    ~OpenSession() { MPI_Session_finalize(&session_); }

    MPI_Session& handle() { return session_; }
    operator MPI_Session() const { return session_; }

private:
    MPI_Session session_{};
};

// A new info object with one key.
void make_info(Participant& self, const char* key, const char* value, ScopedInfo& info);
// The value of a key, or "" without it.
std::string info_value(Participant& self, MPI_Info info, const char* key);
// Checks that a call gave an info object, and frees that.
void expect_info(Participant& self, MPI_Info info);

// Checks that a group has those ranks of the workload's communicator, in that order.
void expect_members(Participant& self, MPI_Group group, const std::vector<int>& ranks);
// 0, 1 and so on.
std::vector<int> first_numbers(int count);

// A window of no bytes, for calls that only need one.
void make_empty_window(Participant& self, ScopedWindow& window);

} // namespace mpitcheck::workloads
