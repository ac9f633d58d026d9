// Handles of the tool interface that free themselves. Each call is a NEED: if it fails, the subject is passed over.
#pragma once

#include <mpitcheck/buffer.hpp>
#include <mpitcheck/inventory.hpp>

#include <optional>

namespace mpitcheck::sdk {

/// Whether MPI is initialized and not finalized.
bool mpi_active();

/// Traffic that needs no other rank, and so suits any thread: messages to itself on `comm`, and
/// collectives if it is alone there. More `intensity` keeps more messages in flight. Nothing while MPI is not active.
void stir(int intensity = 4, MPI_Comm comm = MPI_COMM_WORLD);

/// A live object of the kind that a variable binds to, made without any other rank. A communicator is MPI_COMM_WORLD.
class BoundObject : boost::noncopyable {
public:
    explicit BoundObject(int bind);
    ~BoundObject();

    /// Of its handle, with a guard page right behind it. Null for MPI_T_BIND_NO_OBJECT.
    void* address() const { return guarded_ ? guarded_->data() : nullptr; }
    /// What is at that address.
    std::string_view bytes() const { return guarded_ ? guarded_->bytes() : ""; }

private:
    void create();

    int bind_;
    void* address_ = nullptr; ///< of the member below that holds the object
    std::optional<GuardedBuffer> guarded_;
    int payload_ = 0;
    MPI_Comm comm_ = MPI_COMM_WORLD;
    MPI_Datatype datatype_ = MPI_INT;
    MPI_Errhandler errhandler_ = MPI_ERRORS_RETURN;
    MPI_Op op_ = MPI_SUM;
    MPI_File file_{};
    MPI_Group group_{};
    MPI_Request request_{};
    MPI_Win window_{};
    MPI_Message message_{};
    MPI_Info info_{};
    MPI_Session session_{};
};

/// The value of a variable.
struct Reading {
    MPI_Datatype datatype;
    int count;
    std::string bytes;

    /// Empty for a string, and for a datatype that is no number.
    std::vector<long double> numbers() const;
    /// A string up to its null; numbers separated by commas.
    std::string text() const;
    bool same_as(const Reading& other) const;
    /// A copy whose every element is `number`.
    Reading filled_with(long long number) const;
    /// For the library to read, with a guard page right behind it.
    GuardedBuffer input() const { return GuardedBuffer::holding(bytes); }
};

/// What handles to both kinds of variable have.
class Binding {
public:
    int count() const { return count_; }
    /// Room for the value.
    GuardedBuffer buffer() const;
    Reading reading_of(const GuardedBuffer& filled) const;

protected:
    Binding(const Area& area, const Entity& variable, int bind);
    Reading read_by(const std::function<int(void*)>& call) const;

    const Area& area_;
    int index_;
    MPI_Datatype datatype_;
    BoundObject object_;
    int count_ = unwritten;
};

class CvarHandle : public Binding {
public:
    explicit CvarHandle(const Cvar& cvar);
    ~CvarHandle();

    operator MPI_T_cvar_handle() const { return handle_; }
    Reading read() const;
    /// Gives up the handle, for a case that frees it itself.
    MPI_T_cvar_handle release();

private:
    MPI_T_cvar_handle handle_ = MPI_T_CVAR_HANDLE_NULL;
};

class PvarSession : boost::noncopyable {
public:
    PvarSession();
    ~PvarSession();

    operator MPI_T_pvar_session() const { return session_; }
    MPI_T_pvar_session release();

private:
    MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
};

class PvarHandle : public Binding {
public:
    PvarHandle(const PvarSession& session, const Pvar& pvar);
    ~PvarHandle();

    operator MPI_T_pvar_handle() const { return handle_; }
    /// A variable that refuses to be read before its first start is started and stopped for it.
    Reading read() const;
    /// Both do nothing for a continuous variable.
    void start() const;
    void stop() const;
    MPI_T_pvar_handle release();

private:
    MPI_T_pvar_session session_;
    bool continuous_;
    MPI_T_pvar_handle handle_ = MPI_T_PVAR_HANDLE_NULL;
};

} // namespace mpitcheck::sdk
