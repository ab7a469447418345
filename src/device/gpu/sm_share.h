// This file divides a GPU's multiprocessors among domains, for -smsplit, so that each acts as a small GPU of its own.
#pragma once

#include <memory>

namespace mdmini {

/// An SmShare is a green context of CUDA. Streams that are made while it is current run on its multiprocessors alone.
class SmShare {
public:
    virtual ~SmShare() = default;
    virtual void makeCurrent() const = 0;
};

/// Returns the share `index` of `count` equal ones. Throws if CUDA or the GPU cannot make so many.
std::unique_ptr<SmShare> makeSmShare(int gpu, int index, int count);

} // namespace mdmini
