// Carries an exception out of an OpenMP region. One that left by itself would end the program without a message.
#pragma once

#include <exception>

namespace mdmini {

/// A place for an exception from the threads of one region. If several throw, the last exception is kept.
class ThreadFailure {
public:
    /// Runs `work`, and keeps what it throws. Any work in a region that allocates memory needs this.
    template <class Work> void guard(Work work) {
        try {
            work();
        } catch (...) {
#pragma omp critical(threadFailure)
            failure_ = std::current_exception();
        }
    }

    /// Throws the kept exception, if there is one. It must be called after the region has ended.
    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::exception_ptr failure_;
};

} // namespace mdmini
