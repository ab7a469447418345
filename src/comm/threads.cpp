// This file connects ranks that are threads of one process. Each copies what it needs out of the others' buffers.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "comm/channel.h"
#include "device/timings.h"

namespace mdmini {
namespace {

/// Watches a condition for a while, and lets other threads run meanwhile. Waking a thread that sleeps can take a third
/// of a millisecond, which is longer than most waits within a step, and than a swap of replicas.
template <class Condition> bool comesSoon(Condition holds) {
    constexpr double patience = 5e-3; // s
    for (const Stopwatch watch; watch.seconds() < patience; std::this_thread::yield())
        if (holds()) return true;
    return false;
}

/// The first rank to fail raises the Alarm, which wakes all that wait for it.
struct Alarm {
    std::unique_lock<std::mutex> lock() {
        if (!comesSoon([&] { return mutex.try_lock(); })) mutex.lock();
        return {mutex, std::adopt_lock};
    }

    std::mutex mutex; // It also guards every Meeting that has this alarm.
    std::condition_variable changed;
    std::optional<std::string> failure;
};

/// A Meeting is a barrier, with a place where each rank shows its data.
class Meeting {
public:
    struct Offer {
        const void* data;
        const Route* route;
    };

    Meeting(int size, std::shared_ptr<Alarm> sharedAlarm)
        : offers(size), alarm(std::move(sharedAlarm)), letters_(size), hasLetter_(size) {}

    /// Waits for all ranks. Throws if one has failed, unless `allWillCome`.
    void attend(bool allWillCome) {
        std::unique_lock lock = alarm->lock();
        const auto isCalledOff = [&] { return !allWillCome && alarm->failure; };
        const std::uint64_t round = round_;
        if (!isCalledOff() && ++present_ == offers.size()) {
            present_ = 0;
            ++round_;
            return alarm->changed.notify_all();
        }
        lock.unlock();
        if (comesSoon([&] { return round_ != round; })) return;
        lock.lock();
        alarm->changed.wait(lock, [&] { return round_ != round || isCalledOff(); });
        if (round_ == round) throw CommonError("{}", *alarm->failure);
    }

    /// Leaves a letter for one rank, and waits for the letter to `own`. Throws if a rank has failed instead.
    std::vector<std::byte> pass(std::vector<std::byte> letter, int to, int own) {
        std::unique_lock lock = alarm->lock();
        letters_[to] = std::move(letter);
        hasLetter_[to] = true;
        alarm->changed.notify_all();
        lock.unlock();
        if (!comesSoon([&] { return hasLetter_[own].load(); })) {
            lock.lock();
            alarm->changed.wait(lock, [&] { return hasLetter_[own] || alarm->failure; });
            if (!hasLetter_[own]) throw CommonError("{}", *alarm->failure);
        }
        hasLetter_[own] = false; // The next letter comes only after another meeting of all.
        return std::move(letters_[own]);
    }

    std::vector<Offer> offers;
    std::shared_ptr<Alarm> alarm;

private:
    std::vector<std::vector<std::byte>> letters_;
    std::vector<std::atomic<bool>> hasLetter_;
    std::size_t present_ = 0;
    std::atomic<std::uint64_t> round_ = 0;
};

class ThreadChannel final : public Channel {
public:
    ThreadChannel(std::shared_ptr<Meeting> meeting, int rank, int threadCount) : meeting_(std::move(meeting)) {
        index = rank;
        size = static_cast<int>(meeting_->offers.size());
        onNode.resize(size);
        std::iota(onNode.begin(), onNode.end(), 0);
        ranksInProcess = threadCount;
    }

    void exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) override {
        readAll({sent, &route}, [&](int rank, const Meeting::Offer& offer) {
            if (!skipped.empty() && skipped[rank]) return;
            std::copy_n(static_cast<const char*>(offer.data) + offer.route->sent[index].start,
                        route.received[rank].size, static_cast<char*>(received) + route.received[rank].start);
        });
    }

    void swapBlocks(const void* sent, void* received, std::size_t bytesEach, bool /*withinNode*/) override {
        readAll({sent, nullptr}, [&](int rank, const Meeting::Offer& offer) {
            std::copy_n(static_cast<const char*>(offer.data) + index * bytesEach, bytesEach,
                        static_cast<char*>(received) + rank * bytesEach);
        });
    }

    void pass(std::vector<std::byte>& bytes, int to, int /*from*/) override {
        bytes = meeting_->pass(std::move(bytes), to, index);
    }

    void sum(std::span<double> values) override {
        std::vector<double> totals(values.size());
        readAll({values.data(), nullptr}, [&](int /*rank*/, const Meeting::Offer& offer) {
            std::transform(totals.begin(), totals.end(), static_cast<const double*>(offer.data), totals.begin(),
                           std::plus{});
        });
        std::ranges::copy(totals, values.begin());
    }

    std::unique_ptr<Channel> split(int groupSize, Fate fate) override {
        const auto own =
            std::make_shared<Meeting>(groupSize, fate == Fate::Shared ? meeting_->alarm : std::make_shared<Alarm>());
        std::shared_ptr<Meeting> ofGroup;
        readAll({&own, nullptr}, [&](int rank, const Meeting::Offer& offer) {
            if (rank == index - index % groupSize) ofGroup = *static_cast<const std::shared_ptr<Meeting>*>(offer.data);
        });
        return std::make_unique<ThreadChannel>(ofGroup, index % groupSize, ranksInProcess);
    }

    // The root gives the message. If it has not failed by itself, it does so when it next waits for the others.
    void fail(const std::string& message) override {
        Alarm& alarm = *meeting_->alarm;
        if (index == 0) printError("", message);
        const std::lock_guard lock(alarm.mutex);
        if (!alarm.failure) alarm.failure = fmt::format("Rank {} has failed. {}", index, message);
        alarm.changed.notify_all();
    }

private:
    /// Calls `read`, which must not throw, with each rank's offer in turn. No rank leaves until all have read.
    template <class Read> void readAll(const Meeting::Offer& own, Read read) {
        meeting_->offers[index] = own;
        meeting_->attend(false);
        for (int rank = 0; rank < size; ++rank) read(rank, meeting_->offers[rank]);
        meeting_->attend(true);
    }

    std::shared_ptr<Meeting> meeting_;
};

} // namespace

std::vector<std::unique_ptr<Channel>> connectThreads(int count) {
    const auto meeting = std::make_shared<Meeting>(count, std::make_shared<Alarm>());
    std::vector<std::unique_ptr<Channel>> ends(count);
    for (int rank = 0; rank < count; ++rank) ends[rank] = std::make_unique<ThreadChannel>(meeting, rank, count);
    return ends;
}

} // namespace mdmini
