// Attributes of communicators, datatypes and windows.
#include "harness/caselib/workloads/functions/lists.hpp"

namespace mpitcheck::workloads {
namespace {

template <class Handle>
int copy_nothing(Handle /*object*/, int /*key*/, void* /*state*/, void* /*value*/, void* /*copy*/, int* copied)
{
    *copied = 0;
    return MPI_SUCCESS;
}

// An attribute's value counts how often it was deleted.
template <class Handle>
int count_deletion(Handle /*object*/, int /*key*/, void* value, void* /*state*/)
{
    ++*static_cast<int*>(value);
    return MPI_SUCCESS;
}

template <auto& create_key, auto& set, auto& get, auto& remove, auto& free_key, class Handle>
void cache_on(Participant& self, Handle object)
{
    // It outlives an attribute that a failure leaves behind.
    static int deletions;
    deletions = 0;
    int key = MPI_KEYVAL_INVALID, found = 0;
    void* value = nullptr;
    self.called(create_key.name(), create_key(copy_nothing<Handle>, count_deletion<Handle>, &key, nullptr));
    self.called(set.name(), set(object, key, &deletions));
    self.called(get.name(), get(object, key, &value, &found));
    self.expect(found != 0 && value == &deletions, "the attribute");
    self.called(remove.name(), remove(object, key));
    self.expect(deletions == 1, "how often the attribute was deleted");
    self.called(free_key.name(), free_key(&key));
    self.expect(key == MPI_KEYVAL_INVALID, "the freed key");
}

void on_communicator(Participant& self)
{
    cache_on<MPI_Comm_create_keyval, MPI_Comm_set_attr, MPI_Comm_get_attr, MPI_Comm_delete_attr, MPI_Comm_free_keyval>(
        self, self.comm);
}

void by_the_old_names(Participant& self)
{
    cache_on<MPI_Keyval_create, MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete, MPI_Keyval_free>(self, self.comm);
}

void on_datatype(Participant& self)
{
    ScopedType type;
    CALL(MPI_Type_dup(MPI_INT, type.out()));
    cache_on<MPI_Type_create_keyval, MPI_Type_set_attr, MPI_Type_get_attr, MPI_Type_delete_attr, MPI_Type_free_keyval>(
        self, *type.out());
}

void on_window(Participant& self)
{
    ScopedWindow window;
    make_empty_window(self, window);
    cache_on<MPI_Win_create_keyval, MPI_Win_set_attr, MPI_Win_get_attr, MPI_Win_delete_attr, MPI_Win_free_keyval>(
        self, *window.out());
}

} // namespace

std::vector<Workload> attribute_calls()
{
    return {measured("MPI_Comm_set_attr", on_communicator), measured("MPI_Attr_put", by_the_old_names),
            measured("MPI_Type_set_attr", on_datatype), measured("MPI_Win_set_attr", on_window)};
}

} // namespace mpitcheck::workloads
