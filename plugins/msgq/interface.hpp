// The binary interface between a debugger and an MPI's queue library: what the MPI Forum's document on message queue
// dumping lays down, for a debugger and a process of the same architecture.
#pragma once

#include <array>
#include <cstddef>

namespace mpitcheck::msgq::mqs {

/// The compatibility level that this file describes.
constexpr int compatibility = 2;

using Address = unsigned long;
using Word = long;

enum Result { ok = 0, no_information = 1, end_of_list = 2, first_user_code = 100 };
enum Queue { sends = 0, receives = 1, unexpected = 2 };
enum Status { pending = 0, matched = 1, complete = 2 };

// The debugger defines these; the library only passes them back.
struct Image;
struct Process;
struct Type;

struct TypeSizes {
    int of_short, of_int, of_long, of_long_long, of_pointer;
};

struct Communicator {
    Address unique_id;
    Word local_rank, size;
    std::array<char, 64> name;
};

struct Operation {
    int status;
    Word desired_local_rank, desired_global_rank;
    int tag_wild;
    Word desired_tag, desired_length;
    int system_buffer;
    Address buffer;
    // These have a meaning only for a send, and once the operation is matched.
    Word actual_local_rank, actual_global_rank, actual_tag, actual_length;
    std::array<std::array<char, 64>, 5> extra_text;
};

struct BasicCallbacks {
    void* (*allocate)(std::size_t);
    void (*free)(void*);
    void (*print)(const char*);
    const char* (*error_text)(int);
    void (*put_image_info)(Image*, void*);
    void* (*get_image_info)(Image*);
    void (*put_process_info)(Process*, void*);
    void* (*get_process_info)(Process*);
};

struct ImageCallbacks {
    void (*get_type_sizes)(Process*, TypeSizes*);
    int (*find_function)(Image*, const char* name, int language, Address*);
    int (*find_symbol)(Image*, const char* name, Address*);
    Type* (*find_type)(Image*, const char* name, int language);
    int (*field_offset)(Type*, const char* name);
    int (*size_of)(Type*);
};

struct ProcessCallbacks {
    int (*get_global_rank)(Process*);
    Image* (*get_image)(Process*);
    int (*fetch_data)(Process*, Address, int size, void* buffer);
    void (*target_to_host)(Process*, const void* in, void* out, int size);
};

inline constexpr std::array required_functions{"mqs_setup_basic_callbacks",
                                               "mqs_version_string",
                                               "mqs_version_compatibility",
                                               "mqs_dll_taddr_width",
                                               "mqs_dll_error_string",
                                               "mqs_setup_image",
                                               "mqs_image_has_queues",
                                               "mqs_destroy_image_info",
                                               "mqs_setup_process",
                                               "mqs_process_has_queues",
                                               "mqs_destroy_process_info",
                                               "mqs_update_communicator_list",
                                               "mqs_setup_communicator_iterator",
                                               "mqs_get_communicator",
                                               "mqs_get_comm_group",
                                               "mqs_next_communicator",
                                               "mqs_setup_operation_iterator",
                                               "mqs_next_operation"};

} // namespace mpitcheck::msgq::mqs
