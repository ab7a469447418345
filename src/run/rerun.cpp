// The potential energy of each frame of a trajectory. Positions are taken as they are, virtual sites included.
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
    const DMat3 box = frame.box.as<double>();
    if (!isBox(box) || !(longestCutoff(reduceTilt(box)) >= input.parameters.cutoff()))
        throw Error("The box of {} at step {} does not hold twice the cut-off of {:g} nm, or is not in GROMACS's form. "
                    "Set one with gmx trjconv -s -box.",
                    source.string(), frame.step, input.parameters.cutoff());
}

int runRerun(const Run& run, Frame frame, TrajectoryReader& reader) {
    const Parameters& p = run.model.input.parameters;
    const EnergyNamer namer(run.model, run.terms, true);
    Notices notices(run.model, run.outputs.log());
    RunClock clock(run);
    std::int64_t frames = 0, step = -1;
    StopRequests requests;
    for (std::optional<Frame> next = std::move(frame); next; next = reader.next()) {
        requireFrameFits(*next, run.model.input, *run.options.files.rerun);
        step = frames > 0 && next->step == 0 ? step + 1 : next->step; // a file without step numbers has zeros
        run.backend.setPositions(*next);
        Evaluation result(run, namer, Motion::None, isDue(step, p.nstfout));
        notices.tell(step, result.report.mishaps);
        run.outputs.sampleEnergies(result.terms);
        run.outputs.writeEnergies(step, next->time, result.terms);
        run.outputs.log().writeEnergies(step, next->time, result.terms);
        run.outputs.writeDueFrames({step, next->time, next->box, std::move(next->x), {}, std::move(result.frame.f)});
        if (run.showsProgress()) tellUser(fmt::format("\rframe {}, time {:g} ps", frames, next->time));
        ++frames;
        requests = run.monitor.poll();
        if (requests.stop()) break;
    }
    if (run.showsProgress()) tellUser("\n");
    if (requests.stop()) run.outputs.log().writeAndShow(requests.reasonToStop() + ": stopping.");
    run.outputs.flush();
    run.outputs.logAverages(frames, {});
    clock.countSteps(frames);
    clock.report(std::nullopt);
    return requests.exitStatus();
}

} // namespace mdmini
