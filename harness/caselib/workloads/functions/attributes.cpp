// Attributes of communicators, datatypes and windows.
#include "harness/caselib/workloads/functions/lists.hpp"

namespace mpitcheck::workloads {
namespace {

/// What the callbacks of one key are to be given. It is their extra state, and outlives an attribute that a failure
/// leaves behind.
template <class Handle>
struct Cached {
    Handle object{};
    int key = MPI_KEYVAL_INVALID, value = 0;
    int copies = 0, deletions = 0;
    bool got_others = false;

    void note(Handle given_object, int given_key, const void* given_value, const void* state)
    {
        got_others = got_others || given_object != object || given_key != key || given_value != &value || state != this;
    }
};
template <class Handle>
Cached<Handle> cached;

template <class Handle>
int copy_nothing(Handle object, int key, void* state, void* value, void* /*copy*/, int* copied)
{
    cached<Handle>.note(object, key, value, state);
    ++cached<Handle>.copies;
    *copied = 0;
    return MPI_SUCCESS;
}

template <class Handle>
int count_deletion(Handle object, int key, void* value, void* state)
{
    cached<Handle>.note(object, key, value, state);
    ++cached<Handle>.deletions;
    return MPI_SUCCESS;
}

/// `duplicate` makes a copy of the object and frees it, for the kinds that have copies.
template <auto& create_key, auto& set, auto& get, auto& remove, auto& free_key, class Handle>
void cache_on(Participant& self, Handle object, const std::function<void()>& duplicate = {})
{
    Cached<Handle>& it = cached<Handle> = {object};
    int found = 0;
    void* value = nullptr;
    self.called(create_key.name(), create_key(copy_nothing<Handle>, count_deletion<Handle>, &it.key, &it));
    self.called(set.name(), set(object, it.key, &it.value));
    self.called(get.name(), get(object, it.key, &value, &found));
    self.expect(found != 0 && value == &it.value, "the attribute");
    self.called(remove.name(), remove(object, it.key));
    self.expect(it.deletions == 1, "how often the attribute was deleted");
    self.expect(!it.got_others, "the arguments of the delete callback");
    if (duplicate) {
        self.called(set.name(), set(object, it.key, &it.value));
        duplicate();
        self.expect(it.copies == 1 && !it.got_others, "the arguments of the copy callback");
        self.called(remove.name(), remove(object, it.key));
    }
    self.called(free_key.name(), free_key(&it.key));
    self.expect(it.key == MPI_KEYVAL_INVALID, "the freed key");
}

void on_communicator(Participant& self)
{
    cache_on<MPI_Comm_create_keyval, MPI_Comm_set_attr, MPI_Comm_get_attr, MPI_Comm_delete_attr, MPI_Comm_free_keyval>(
        self, self.comm, [&] {
            ScopedComm copy;
            CALL(MPI_Comm_dup(self.comm, copy.out()));
        });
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
        self, *type.out(), [&] {
            ScopedType copy;
            CALL(MPI_Type_dup(type, copy.out()));
        });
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
