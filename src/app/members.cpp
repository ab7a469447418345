#include "app/members.h"

#include <sstream>
#include <utility>

#include "io/terminal.h"

namespace mdmini {

void requireSeparateDirectories(const Options& options) {
    namespace fs = std::filesystem;
    std::map<fs::path, const fs::path*> writers;
    const Files& files = options.files;
    std::vector written{files.log,       files.energies, files.trajectory,          files.compressed,
                        files.structure, files.dhdl,     options.checkpoints.output};
    for (const auto& [role, file] : files.termFiles) written.push_back(file);
    for (const fs::path& directory : options.directories) {
        if (!fs::is_directory(directory))
            throw Error("-multidir names {}, which is not a directory. Name only those of the simulations, such as "
                        "run*/.",
                        directory.string());
        for (const fs::path& file : written) {
            const fs::path path = fs::weakly_canonical(directory / file);
            const fs::path* writer = writers.try_emplace(path, &directory).first->second;
            if (writer != &directory && !fs::is_character_file(path))
                throw Error("{} and {} would both write {}. Name each directory once, and give output files names "
                            "that lie within it.",
                            writer->string(), directory.string(), path.string());
        }
    }
}

void MemberDisplay::introduce(const std::string& summary) {
    const std::lock_guard lock(mutex_);
    introduction_ = summary;
    tellUser(fmt::format("{}\nRunning {} simulation{}{}. Each has its details in its log.\n", summary,
                         options_.directories.size(), options_.directories.size() > 1 ? "s" : "",
                         options_.exchange.interval > 0 ? " with replica exchange" : ""));
}

void MemberDisplay::show(int member, std::string_view text) {
    const std::lock_guard lock(mutex_);
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        const bool matters = line.starts_with("Note: ") || line.starts_with("Warning: ") ||
                             line.find(": stopping") != std::string::npos ||
                             line.find(" converge") != std::string::npos;
        if (!matters || introduction_.find(line) != std::string::npos) continue;
        endProgress();
        tellUser(fmt::format("{}: {}\n", options_.directories[member].string(), line));
    }
}

void MemberDisplay::showProgress(int member, const Progress& progress) {
    const std::lock_guard lock(mutex_);
    running_[member] = progress;
    if (!options_.verbose || (sinceProgress_ && sinceProgress_->seconds() < Progress::pause)) return;
    sinceProgress_.emplace();
    Progress all{.step = progress.step};
    for (const auto& [index, own] : running_)
        all = {std::min(all.step, own.step), all.nsPerDay + own.nsPerDay, std::max(all.secondsLeft, own.secondsLeft)};
    tellUser(fmt::format("\r{:<79}", fmt::format("{} running: {}", running_.size(), all.describe())));
}

void MemberDisplay::showEnd(int member) {
    const std::lock_guard lock(mutex_);
    const auto last = running_.extract(member);
    endProgress();
    tellUser(
        fmt::format("{}: ended{}\n", options_.directories[member].string(),
                    last ? fmt::format(" at step {}, {:.1f} ns/day", last.mapped().step, last.mapped().nsPerDay) : ""));
}

void MemberDisplay::dismiss(int member) {
    const std::lock_guard lock(mutex_);
    running_.erase(member);
    endProgress();
}

void MemberDisplay::endProgress() {
    if (std::exchange(sinceProgress_, {})) tellUser("\n");
}

void Turns::admit(int member, const Membership::Loader& load) {
    constexpr std::size_t spareBytes = std::size_t{512} << 20U; // Graphs, frames and longer lists come later.
    std::unique_lock lock(mutex_);
    while (!running_.contains(member)) {
        try {
            load(running_.empty() ? 0 : spareBytes);
            running_.insert(member);
            continue;
        } catch (const OutOfMemory&) {
            if (running_.empty()) throw;
        } catch (const std::bad_alloc&) {
            if (running_.empty()) throw;
        }
        left_.wait(lock);
    }
}

void Turns::leave(int member) {
    const std::lock_guard lock(mutex_);
    running_.erase(member);
    left_.notify_all();
}

} // namespace mdmini
