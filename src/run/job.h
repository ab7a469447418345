// Reads what a simulation starts from, and applies the flags that override it.
#pragma once

#include "comm/ranks.h"
#include "io/checkpoint.h"
#include "run/options.h"

namespace mdmini {

/// A supported run input, with the options that it is to be run with.
struct Job {
    /// Needs neither ranks nor a device, and writes nothing. Relative paths count from `directory`.
    explicit Job(const Options& flags, const Path& directory = {});

    Options options;
    RunInput input;
    std::string storedParameters;   // The log lists them as the file has them, like mdrun's.
    std::vector<std::string> notes; // for the user
};

/// Collective. Returns the checkpoint to continue from, if any. It also applies -nsteps, which counts from there.
std::optional<Checkpoint> findStart(Job& job, Ranks& ranks);

} // namespace mdmini
