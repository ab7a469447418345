// An exception that leaves an OpenMP region ends the program without a message. This carries it out instead.
#pragma once

#include <exception>

namespace mdmini {

class ThreadFailure {
public:
    /// For work inside a region that may throw, as all that allocates does.
    template <class Work> void guard(Work work) {
        try {
            work();
        } catch (...) {
#pragma omp critical(threadFailure)
            failure_ = std::current_exception();
        }
    }

    /// Comes after the region.
    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::exception_ptr failure_;
};

} // namespace mdmini
