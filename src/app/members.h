// This file has what the members of -multidir share within one process: standard error, and the memory of its GPUs.
#pragma once

#include <condition_variable>
#include <map>
#include <set>

#include "device/timings.h"
#include "run/membership.h"
#include "run/options.h"

namespace mdmini {

/// Throws unless the directories of -multidir exist, and no two members would write the same file.
void requireSeparateDirectories(const Options& options);

/// A MemberDisplay shows what matters of all members' messages, and one line of progress. Any thread may call it.
class MemberDisplay {
public:
    explicit MemberDisplay(const Options& options) : options_(options) {}

    /// Shows what holds for all members. Their own copies of its lines are then left out.
    void introduce(const std::string& summary);
    /// Shows the notes and warnings among a member's lines. The rest is for its log alone.
    void show(int member, std::string_view text);
    void showProgress(int member, const Progress& progress);
    void showEnd(int member);
    /// Takes a member off the line of progress, and ends that line.
    void dismiss(int member);

private:
    void endProgress();

    const Options& options_;
    std::mutex mutex_;
    std::string introduction_;
    std::map<int, Progress> running_;
    std::optional<Stopwatch> sinceProgress_;
};

/// Turns lets members onto their devices as far as the memory holds them. The others wait for one to end.
class Turns {
public:
    /// Throws if the member does not fit although no other is running.
    void admit(int member, const Membership::Loader& load);
    /// This comes once the member's memory is free, whether it was admitted or not.
    void leave(int member);

private:
    std::mutex mutex_;
    std::condition_variable left_;
    std::set<int> running_;
};

} // namespace mdmini
