// Memory for the arguments of one call, which is gone afterwards: a library that has kept an address crashes on it.
#pragma once

#include <mpitcheck/handles.hpp>

#include <string_view>
#include <utility>
#include <vector>

namespace mpitcheck::sdk {

class Loans : boost::noncopyable {
public:
    /// The addresses are never used again, and any access to them is a crash.
    ~Loans();

    /// A copy, with a null behind it.
    char* of_bytes(std::string_view bytes);
    template <class T>
    T* of(const T& value)
    {
        return reinterpret_cast<T*>(of_bytes({reinterpret_cast<const char*>(&value), sizeof value}));
    }
    /// Null where the object has no address.
    void* of_object(const BoundObject& object);

private:
    std::vector<std::pair<void*, std::size_t>> mappings_;
};

} // namespace mpitcheck::sdk
