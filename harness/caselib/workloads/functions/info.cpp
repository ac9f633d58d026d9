// Info objects.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

int key_count(Participant& self, MPI_Info info)
{
    int count = unset;
    CALL(MPI_Info_get_nkeys(info, &count));
    return count;
}

void keep_a_key(Participant& self)
{
    ScopedInfo info;
    make_info(self, "colour", "green", info);
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    int length = unset, found = 0;
    self.expect(key_count(self, info) == 1, "the number of keys");
    CALL(MPI_Info_get_nthkey(info, 0, key.data()));
    self.expect(key.data() == std::string("colour"), "the key");
    CALL(MPI_Info_get_valuelen(info, "colour", &length, &found));
    self.expect(found != 0 && length == 5, "the length of the value");
    MPI_Info copy = MPI_INFO_NULL;
    CALL(MPI_Info_dup(info, &copy));
    CALL(MPI_Info_delete(info, "colour"));
    self.expect(key_count(self, info) == 0, "the number of keys");
    self.expect(info_value(self, copy, "colour") == "green", "the value");
    CALL(MPI_Info_free(&copy));
    self.expect(copy == MPI_INFO_NULL, "the freed handle");
}

void get_string(Participant& self)
{
    ScopedInfo info;
    make_info(self, "colour", "green", info);
    std::array<char, 32> value{};
    int length = value.size(), found = 0;
    CALL(MPI_Info_get_string(info, "colour", &length, value.data(), &found));
    self.expect(found != 0 && length == 6 && value.data() == std::string("green"), "the value");
}

// For a call that gives an info object whose keys are the library's choice.
Workload giving_info(const char* name, int (*ask)(MPI_Info*))
{
    return measured(name, [=](Participant& self) {
        MPI_Info info = MPI_INFO_NULL;
        self.called(name, ask(&info));
        expect_info(self, info);
    });
}

} // namespace

void make_info(Participant& self, const char* key, const char* value, ScopedInfo& info)
{
    CALL(MPI_Info_create(info.out()));
    CALL(MPI_Info_set(info, key, value));
}

std::string info_value(Participant& self, MPI_Info info, const char* key)
{
    constexpr int room = 255;
    std::array<char, room + 1> value{};
    int found = 0;
    CALL(MPI_Info_get(info, key, room, value.data(), &found));
    return found != 0 ? value.data() : "";
}

void expect_info(Participant& self, MPI_Info info)
{
    self.expect(info != MPI_INFO_NULL && key_count(self, info) >= 0, "the info object");
    if (info != MPI_INFO_NULL)
        CALL(MPI_Info_free(&info));
}

std::vector<Workload> info_calls()
{
    return {measured("MPI_Info_set", keep_a_key), measured("MPI_Info_get_string", get_string),
            giving_info("MPI_Info_create_env", [](MPI_Info* info) { return MPI_Info_create_env(0, nullptr, info); }),
            giving_info("MPI_Get_hw_resource_info", [](MPI_Info* info) { return MPI_Get_hw_resource_info(info); })};
}

} // namespace mpitcheck::workloads
