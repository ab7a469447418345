#include "forces/plumed/kernel.h"

#include <cstdlib>
#include <optional>

#include <dlfcn.h>

#include "base/error.h"
#include "io/text_reader.h"

namespace mdmini::plumed {

/// This is the start of the kernel's plumed_symbol_table, from its version 2 on.
struct Kernel::Functions {
    struct OnError {
        void* context;
        void (*call)(void* context, int code, const char* message, const void* details);
    };

    int version;
    void* (*create)();
    void (*commandThatThrows)(void*, const char*, const void*);
    void (*finalize)(void*);
    void (*command)(void*, const char*, const void*, OnError);

    /// The library is never closed.
    static const Functions* load() {
        const char* path = std::getenv("PLUMED_KERNEL");
        if (path == nullptr || *path == '\0')
            throw Error("-plumed needs a PLUMED. Set PLUMED_KERNEL to the lib/libplumedKernel.so of an installation.");
        // The kernel must prefer its own libraries, since it may have been built with another MPI than ours.
        void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
        if (library == nullptr)
            throw Error(
                "PLUMED_KERNEL cannot be loaded: {}. It must name the lib/libplumedKernel.so of an installation. "
                "If that needs a newer libstdc++, add its folder to LD_LIBRARY_PATH.",
                dlerror());
        const auto* functions = static_cast<const Functions*>(dlsym(library, "plumed_symbol_table"));
        if (functions == nullptr || functions->version < 2)
            throw Error(
                "{} is not the kernel of PLUMED 2.5 or later. Set PLUMED_KERNEL to the lib/libplumedKernel.so of one.",
                path);
        return functions;
    }
};

Kernel::Kernel(Path directory) : directory_(std::move(directory)), functions_(Functions::load()) {
    const auto lock = enterDirectory();
    instance_ = functions_->create();
}

Kernel::~Kernel() {
    const auto lock = enterDirectory();
    functions_->finalize(instance_);
}

std::unique_lock<std::mutex> Kernel::enterDirectory() const {
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    std::error_code ignored; // If the directory is gone, writing the run's own files fails.
    if (!directory_.empty()) std::filesystem::current_path(directory_, ignored);
    return lock;
}

void Kernel::run(const char* key, const void* value) const {
    const auto lock = enterDirectory();
    send(key, value);
}

void Kernel::send(const char* key, const void* value) const {
    std::optional<std::string> failure;
    const auto keep = [](void* context, int /*code*/, const char* message, const void* /*details*/) {
        *static_cast<std::optional<std::string>*>(context) = message != nullptr ? message : "";
    };
    functions_->command(instance_, key, value, {&failure, keep});
    if (failure)
        throw Error("PLUMED has failed:\n{}\nIts log is {}.", trimmed(*failure), (directory_ / "PLUMED.OUT").string());
}

} // namespace mdmini::plumed
