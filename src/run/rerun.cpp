// This file has -rerun, which computes the potential energy of each frame of a trajectory. Positions are taken as they
// are, virtual sites included.
#include "base/error.h"
#include "run/evaluation.h"
#include "run/loops.h"
#include "run/notices.h"
#include "run/run_clock.h"
#include "run/schedule.h"

namespace mdmini {

void requireFrameFits(const Frame& frame, const RunInput& input, const Path& source) {
    if (std::ssize(frame.x) != input.topology.atomCount)
        throw Error(
            "{} has {} atoms at step {}, but the run input has {}. Name a trajectory of this system, or cut {}.",
            source.string(), frame.x.size(), frame.step, input.topology.atomCount,
            std::ssize(frame.x) < input.topology.atomCount ? "the input down to the same group with gmx convert-tpr -n"
                                                           : "the trajectory down with gmx trjconv -n");
    const auto lost = std::ranges::find_if(frame.x, [](Vec3 x) { return !(norm(x) < farAway / 2); });
    if (lost != frame.x.end())
        throw Error("In {} at step {}, {} has no finite position. The file is damaged, or its run had blown up; cut it "
                    "short with gmx trjconv -e.",
                    source.string(), frame.step, input.topology.describeAtom(static_cast<int>(lost - frame.x.begin())));
    const DMat3 box = input.parameters.cellOf(frame.box.as<double>());
    if (!isBox(box) || !(longestCutoff(reduceTilt(box)) >= input.parameters.cutoff()))
        throw Error("The box of {} at step {} does not hold twice the cut-off of {:g} nm, or is not in GROMACS's form. "
                    "Set one with gmx trjconv -s -box.",
                    source.string(), frame.step, input.parameters.cutoff());
}

namespace {

class Rerun final : public Loop {
public:
    Rerun(const Run& run, Frame first, TrajectoryReader& reader)
        : run_(run), reader_(reader), next_(std::move(first)), namer_(run.model, run.terms, true),
          notices_(run.model, run.outputs.log()), clock_(run) {}

    std::optional<int> advance() override {
        evaluate(std::move(*next_));
        const StopRequests requests = run_.monitor.poll();
        if (!requests.stop() && (next_ = reader_.next())) return {};
        if (run_.showsProgress()) tellUser("\n");
        if (requests.stop()) run_.outputs.log().writeAndShow(requests.reasonToStop() + ": stopping.");
        run_.outputs.flush();
        run_.outputs.logAverages(frames_, {});
        clock_.countSteps(frames_);
        clock_.report(std::nullopt);
        return requests.exitStatus();
    }

private:
    /// Force terms take the time from the step, so that must be the one at the frame's time.
    std::int64_t stepAt(double time) const {
        const Parameters& p = run_.model.input.parameters;
        const double steps = (time - p.tinit) / p.dt;
        return steps > 0 && steps < mostSteps ? std::llround(steps) : 0;
    }

    /// As in mdrun, the lambda of a .trr's frame replaces init-lambda.
    Lambdas lambdasOf(const Frame& frame) const {
        const FreeEnergy& settings = *run_.model.input.parameters.freeEnergy;
        const Lambdas lambdas =
            frame.lambda && !settings.namesState() ? Lambdas::all(*frame.lambda) : settings.at(step_);
        if (const double fep = lambdas[Lambda::Fep]; !(fep >= 0 && fep <= FreeEnergy::mostLambda))
            throw Error(
                "At step {} of {}, lambda is {:g}, and so not between 0 and 1. Cut the file short with gmx trjconv -e.",
                step_, run_.options.files.rerun->string(), fep);
        return lambdas;
    }

    void evaluate(Frame frame) {
        requireFrameFits(frame, run_.model.input, *run_.options.files.rerun);
        step_ = frames_ > 0 && frame.step == 0 ? step_ + 1 : frame.step; // A file without step numbers has zeros.
        const Parameters& p = run_.model.input.parameters;
        run_.backend.setProgress(stepAt(frame.time), p.freeEnergy ? lambdasOf(frame) : Lambdas{});
        run_.backend.setPositions(frame);
        Evaluation result(run_, namer_, Motion::None, isDue(step_, p.nstfout));
        notices_.tell(step_, result.report.mishaps);
        Outputs& outputs = run_.outputs;
        if (p.nstdhdl() > 0) outputs.writeDhdl(frame.time, namer_.dhdl(result.report, result.terms));
        outputs.writeDueRows(run_.terms.files, step_, frame.time, result.report.terms);
        outputs.sampleEnergies(result.terms);
        outputs.writeEnergies(step_, frame.time, result.terms, run_.terms.dueBlocks(step_, result.report.terms));
        outputs.log().writeEnergies(step_, frame.time, result.terms);
        outputs.writeDueFrames({step_,
                                frame.time,
                                frame.box,
                                std::move(frame.x),
                                {},
                                std::move(result.frame.f),
                                result.report.lambdas[Lambda::Fep]});
        if (run_.showsProgress()) tellUser(fmt::format("\rframe {}, time {:g} ps", frames_, frame.time));
        ++frames_;
    }

    const Run& run_;
    TrajectoryReader& reader_;
    std::optional<Frame> next_;
    EnergyNamer namer_;
    Notices notices_;
    RunClock clock_;
    std::int64_t frames_ = 0, step_ = -1;
};

} // namespace

std::unique_ptr<Loop> startRerun(const Run& run, Frame frame, TrajectoryReader& reader) {
    return std::make_unique<Rerun>(run, std::move(frame), reader);
}

} // namespace mdmini
