// One instance of the user's PLUMED, which is loaded at run time through the plain C symbols of its kernel.
#pragma once

#include <mutex>

#include "io/file.h"

namespace mdmini::plumed {

class Kernel {
public:
    /// Loads the library that PLUMED_KERNEL names. It touches no file. PLUMED's file names count from `directory`,
    /// which is absolute or empty.
    explicit Kernel(Path directory);
    ~Kernel();
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;

    /// Sends a command that may touch files, with the address of its value. PLUMED's errors become ours.
    void run(const char* key, const void* value = nullptr) const;
    /// Sends any other command. PLUMED keeps the address of an array, and copies a number.
    void send(const char* key, const void* value = nullptr) const;
    template <class T> void set(const char* key, T value) const { send(key, &value); }
    template <class T> T get(const char* key) const {
        T value{};
        send(key, &value);
        return value;
    }

private:
    struct Functions;

    /// A process has one working directory, so its simulations must take turns at it.
    std::unique_lock<std::mutex> enterDirectory() const;

    Path directory_;
    const Functions* functions_;
    void* instance_;
};

} // namespace mdmini::plumed
