// What the tool interface offers: variables, categories, event types and sources. Listing them makes no check, passes
// over inactive indices, and survives an index that crashes.
#pragma once

#include <mpitcheck/check.hpp>
#include <mpitcheck/mpi.hpp>

#include <array>

namespace mpitcheck::sdk {

/// What an output holds if the library did not write it.
constexpr int unwritten = -0x5a5a5a5b;
MPI_T_enum unwritten_enumeration();

/// The output arguments of a get_info call; any of them may be null.
struct Outputs {
    char* name = nullptr;
    int* name_length = nullptr;
    char* description = nullptr;
    int* description_length = nullptr;
    MPI_Datatype* datatype = nullptr;
    MPI_T_enum* enumeration = nullptr;
    std::array<int*, 6> numbers{};
    /// Whether the call's further outputs, such as an event type's info object, get a place or a null pointer.
    bool further = true;
};

/// One kind of entity, with what its calls have in common with the other kinds'.
struct Area {
    std::string name; ///< as in rule ids
    const char* info_call;
    std::vector<std::string> numbers; ///< the names of its int outputs
    bool has_datatype, has_enumeration;
    int (*get_num)(int* count);
    int (*get_info)(int index, const Outputs& outputs);
};
const Area& cvar_area();
const Area& pvar_area();
const Area& category_area();
const Area& event_area();
const Area& source_area();
/// Those of the version that the library claims.
std::vector<const Area*> areas();

struct Entity {
    std::string subject;
    int index = 0;
    std::string name, description;
    MPI_Datatype datatype = MPI_DATATYPE_NULL;
    MPI_T_enum enumeration = unwritten_enumeration();
    std::array<int, 6> numbers{unwritten, unwritten, unwritten, unwritten, unwritten, unwritten};

    bool enumeration_works = true; ///< false for one of an event type that cannot be queried

    bool has_enumeration() const
    {
        return enumeration != MPI_T_ENUM_NULL && enumeration != unwritten_enumeration() && enumeration_works;
    }
    /// Pointers to its own fields, apart from the strings.
    Outputs outputs();
    /// `sweep` calls this, so that a baseline entry can be about the variables of one datatype.
    void name_datatype_in_findings() const;

    // `numbers` by name, for an entity of each area.
    struct CvarNumbers {
        int verbosity, bind, scope;
    };
    struct PvarNumbers {
        int verbosity, bind, var_class, readonly, continuous, atomic;
        /// A COUNTER, AGGREGATE or TIMER.
        bool is_sum() const;
    };
    struct CategoryNumbers {
        int num_cvars, num_pvars, num_categories;
    };
    struct EventNumbers {
        int verbosity, bind, num_elements;
    };
    CvarNumbers as_cvar() const;
    PvarNumbers as_pvar() const;
    CategoryNumbers as_category() const;
    EventNumbers as_event() const;
};

struct Cvar : Entity {
    int verbosity, bind, scope;
    bool read_only() const { return scope == MPI_T_SCOPE_CONSTANT || scope == MPI_T_SCOPE_READONLY; }
};

struct Pvar : Entity {
    int verbosity, var_class, bind;
    bool readonly, continuous, atomic;
    bool is_sum() const { return as_pvar().is_sum(); }
};

/// One full query, under the caller's rule. Returns the library's code.
int query(const Area& area, int index, Entity& entity);
int count_of(const Area& area);
std::vector<Entity> entities(const Area& area);
std::vector<Cvar> cvars();
std::vector<Pvar> pvars();

/// The plainest form of MPI_T_enum_get_info, with a place for every output. Returns the library's code.
int query_enumeration(MPI_T_enum enumeration, int& count);

/// MPI_T_event_get_info for the elements, or for the info object, with a place for every other output.
int query_elements(int index, MPI_Datatype* datatypes, MPI_Aint* displacements, int* count);
int query_event_info(int index, MPI_Info* info);

struct SourceFacts {
    MPI_T_source_order ordering = static_cast<MPI_T_source_order>(unwritten);
    MPI_Count rate = 0, limit = 0;
};
/// MPI_T_source_get_info with a place for every output, the info object too if `info` is null.
int query_source(int index, SourceFacts& facts, MPI_Info* info = nullptr);

struct EnumItem {
    std::string name;
    int value;
};
/// Both pass over the subject if the enumeration cannot be read.
std::string enumeration_name(MPI_T_enum enumeration);
std::vector<EnumItem> enumeration_items(MPI_T_enum enumeration);

/// The name of a predefined datatype, without asking the library; "an unknown datatype" for any other.
std::string datatype_name(MPI_Datatype datatype);
/// 0 for an unknown one.
std::size_t datatype_size(MPI_Datatype datatype);
/// Whether variables of the claimed version may have it.
bool is_tool_datatype(MPI_Datatype datatype);

/// The names of constants; empty for a value that is none in the claimed version.
std::string verbosity_name(int value);
std::string bind_name(int value);
std::string scope_name(int value);
std::string pvar_class_name(int value);

} // namespace mpitcheck::sdk
