// This file has the loop of a run of dynamics: batches, checkpoints, and requests to stop.
#include <utility>

#include "run/instability.h"
#include "run/recorder.h"
#include "run/restart.h"
#include "run/run_clock.h"
#include "run/timer_resets.h"

namespace mdmini {
namespace {

/// Dynamics queues the steps of a run, a batch at a time.
/// A run ends in the same way, whether at its last step or at one that a signal or the clock has made the last:
/// the state before that step becomes the checkpoint, and the step is run for its output.
class Dynamics final : public Loop {
public:
    Dynamics(const Run& run, const std::optional<Checkpoint>& restart)
        : run_(run), parameters_(run.model.input.parameters), part_(restart ? restart->part + 1 : 1),
          firstNewStep_(restart ? restart->state.step : parameters_.initStep),
          schedule_(parameters_, run.terms, run.lists.plan(), run.options.writeStructure,
                    run.options.exchange.interval),
          recorder_(run, schedule_, firstNewStep_), plannedEnd_(schedule_.lastStep()),
          resets_(run.options, firstNewStep_, last()) {
        if (restart) {
            const State& start = restart->anchor && run.terms.outsiders.empty() ? *restart->anchor : restart->state;
            schedule_.startAt(start.step, start.velocitiesLag);
            run.backend.resume(start);
        } else {
            run.backend.prepareStart();
        }
        step_ = schedule_.firstStep();
        if (run.options.resetStep && firstNewStep_ + *run.options.resetStep > last())
            run.outputs.log().writeAndShow(
                "Note: -resetstep lies beyond the last step, so the timers are not reset there.");
        clock_.emplace(run, !resets_.anyLeft());
    }

    std::optional<int> advance() override {
        try {
            if (step_ <= last()) runBatch();
            if (step_ <= last()) return {};
            finish();
        } catch (const Unstable& unstable) {
            clock_->endProgress();
            reportInstability(unstable);
        }
        return wasStopped() ? requests_.exitStatus() : 0;
    }

private:
    std::int64_t last() const { return schedule_.lastStep().value_or(never); }
    bool wasStopped() const { return schedule_.lastStep() != plannedEnd_; }
    bool endsWithCheckpoint() const {
        return run_.options.checkpoints.minutes && last() > parameters_.initStep &&
               (run_.options.writeStructure || wasStopped());
    }

    void runBatch() {
        if (resets_.take(step_, requests_.pastHalfTime)) resetTimers();
        if (step_ == last()) prepareEnd();
        else if (schedule_.workAt(step_).search) prepareSearch();
        // A CPU gains nothing from long batches, and would keep a signal waiting.
        std::int64_t end = std::min(resets_.nextStep(), step_ + (run_.onGpu ? Batch::maxSteps : 10));
        if (end > last()) end = endsWithCheckpoint() && step_ < last() ? last() : last() + 1;
        const Batch batch = schedule_.batchFrom(step_, end);
        run_.backend.run(batch, recorder_);
        step_ += std::ssize(batch.steps);
        clock_->countSteps(std::ssize(batch.steps));
        clock_->showProgress(step_ - 1, last() != never ? std::optional(last() + 1 - step_) : std::nullopt,
                             parameters_.dt);
        if (run_.exchange == nullptr) heedRequests();
        else if (schedule_.followsMeeting(step_) && step_ <= last()) meetOtherMembers();
    }

    void meetOtherMembers() {
        bool swaps = false;
        if (const std::int64_t step = step_ - 1; schedule_.exchangesAfter(step)) {
            run_.backend.drain(recorder_);
            swaps = run_.exchange->attempt(step, parameters_.timeAt(step), recorder_.lastEnergies, run_.backend.box(),
                                           run_.outputs.log());
        }
        heedRequests(); // All members wait for this, so it comes before the swap.
        if (swaps) run_.backend.resume(run_.exchange->swap(takeState(), run_.terms));
    }

    void drain() {
        run_.backend.drain(recorder_);
        run_.outputs.flush();
    }

    /// The step before the last must not have been queued, since it measures half of the last one's kinetic energy.
    void heedRequests() {
        requests_ = run_.monitor.poll();
        if (recorder_.alarm && run_.exchange != nullptr) raiseAlarm(); // The other members would go on.
        const bool isAsked =
            std::ranges::any_of(run_.terms.outsiders, [](const Outsider& other) { return other.asksToStop(); });
        if (!requests_.stop() && !recorder_.alarm && !isAsked) return;
        const bool hurries = (requests_.urgent || recorder_.alarm || isAsked) && !run_.options.reproducible;
        std::int64_t stop = std::max(step_, firstNewStep_) + 1;
        if (!hurries) stop = run_.exchange != nullptr ? schedule_.meetingFrom(stop) : schedule_.searchFrom(stop);
        if (stop >= last()) return;
        schedule_.stopAt(stop);
        clock_->endProgress();
        std::string reason = requests_.stop() ? requests_.reasonToStop() : "The bias has asked for it";
        if (recorder_.alarm) reason = "A limit has been passed";
        run_.outputs.log().writeAndShow(fmt::format("{}: stopping at step {}.\n", reason, stop));
    }

    [[noreturn]] void raiseAlarm() {
        run_.ranks.barrier();
        throw Error("{}\n{}", *recorder_.alarm, run_.outputs.describeLastCheckpoint());
    }

    void resetTimers() {
        drain();
        clock_->endProgress();
        run_.outputs.log().writeAndShow(fmt::format("step {}: resetting all time and cycle counters\n", step_));
        clock_->reset(!resets_.anyLeft());
    }

    void prepareEnd() {
        if (schedule_.workAt(step_).search) anchor_.reset();
        if (endsWithCheckpoint()) final_ = takeCheckpoint();
    }

    /// Checkpoints before the last fall on searches, so that writing or resuming from one changes nothing.
    void prepareSearch() {
        anchor_.reset();
        if (std::exchange(requests_.checkpointDue, false) && step_ > firstNewStep_) {
            run_.outputs.writeCheckpoint(takeCheckpoint());
            // No member may get two checkpoints ahead of another, since it keeps only the one before.
            if (run_.exchange != nullptr) run_.membership.coupled->barrier();
            run_.monitor.noteCheckpoint();
        }
        reviewLists();
        if (run_.options.reproducible && endsWithCheckpoint() && schedule_.searchFrom(step_ + 1) > last()) {
            anchor_ = takeState();
            recordAtAnchor_ = run_.lists.record();
        }
    }

    void reviewLists() {
        ListReview& lists = run_.lists;
        // Otherwise the reports lag by a batch, whose length depends on where a run is split.
        if (run_.options.reproducible || lists.isUrgent()) run_.backend.drain(recorder_);
        if (!lists.isDue(step_) || !lists.review(takeState(), run_.ranks)) return;
        run_.backend.replan(lists.plan());
        schedule_.replan(step_, lists.plan());
        run_.outputs.log().write(fmt::format("Pair lists from step {}: {}\n", step_, lists.describe()));
    }

    State takeState() {
        drain();
        State state = run_.backend.state();
        const bool isVerlet = parameters_.integrator == mdp::Integrator::MdVv;
        state.hasKinetic = !isVerlet && (step_ == schedule_.firstStep() || schedule_.workAt(step_ - 1).kinetic);
        state.velocitiesLag = !isVerlet || !schedule_.workAt(step_).velocitiesCaughtUp;
        return state;
    }

    Checkpoint takeCheckpoint() {
        Checkpoint checkpoint;
        checkpoint.state = takeState();
        checkpoint.time = parameters_.timeAt(step_);
        checkpoint.part = part_;
        checkpoint.integrator = parameters_.integrator;
        if (settings_.empty()) settings_ = settingsOf(run_.model.input);
        checkpoint.settings = settings_;
        run_.lists.store(anchor_ ? recordAtAnchor_ : run_.lists.record(), checkpoint.settings);
        if (run_.exchange != nullptr) run_.exchange->store(checkpoint);
        run_.outputs.secure(checkpoint);
        for (const Outsider& other : run_.terms.outsiders) other.noteCheckpoint();
        return checkpoint;
    }

    void finish() {
        drain();
        clock_->endProgress();
        if (final_) {
            final_->anchor = std::move(anchor_);
            // grompp -t wants the velocities of the full step. But chains and a piston act on those that lag.
            if (parameters_.integrator == mdp::Integrator::MdVv && recorder_.finalFrame && !parameters_.hasChains() &&
                !parameters_.hasPiston()) {
                if (run_.options.reproducible && !final_->anchor) final_->anchor = final_->state;
                final_->state.v = recorder_.finalFrame->v;
                final_->state.velocitiesLag = false;
            }
            run_.outputs.writeCheckpoint(*final_);
        }
        if (recorder_.alarm) raiseAlarm();
        if (recorder_.finalFrame && !wasStopped()) run_.outputs.writeStructure(std::move(*recorder_.finalFrame));
        recorder_.logClosing(part_, step_ - parameters_.initStep);
        if (run_.exchange != nullptr) run_.outputs.log().write(run_.exchange->describeStatistics());
        clock_->report(parameters_.dt);
    }

    [[noreturn]] void reportInstability(const Unstable& unstable) {
        State good = run_.backend.state();
        std::string message = unstable.what();
        if (run_.ranks.isRoot()) {
            const RunInput& input = run_.model.input;
            if (!good.isFinite()) { // the start itself was unsound
                good.box = input.box;
                good.x = input.x;
                good.v = input.v;
            }
            message += fmt::format("\nThe likely cause is {}\n", likelyCause(unstable.incident, good, run_.model));
            message += run_.outputs.writeLastGood(
                {good.step, parameters_.timeAt(good.step), good.box.as<float>(), good.x, good.v, {}});
        }
        run_.ranks.barrier();
        throw Error("{}", message);
    }

    const Run& run_;
    const Parameters& parameters_;
    int part_;
    std::int64_t firstNewStep_, step_ = 0;
    Schedule schedule_;
    Recorder recorder_;
    std::optional<std::int64_t> plannedEnd_;
    TimerResets resets_;
    StopRequests requests_;

    std::optional<RunClock> clock_; // from the first step on

    Settings settings_; // made for the first checkpoint
    std::optional<State> anchor_;
    ListReview::Record recordAtAnchor_{};
    std::optional<Checkpoint> final_;
};

} // namespace

std::unique_ptr<Loop> startDynamics(const Run& run, const std::optional<Checkpoint>& restart) {
    return std::make_unique<Dynamics>(run, restart);
}

} // namespace mdmini
