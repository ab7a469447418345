#include "support/backends.h"

#include "run/schedule.h"

namespace mdmini {

void OnBackend::SetUp() {
    if (GetParam() != Processor::Gpu) return;
    if (const GpuSurvey survey = gpuRuntime().survey(); survey.gpus.empty()) GTEST_SKIP() << explainAbsence(survey);
}

History OnBackend::simulate(RunInput input, const std::optional<ListPlan>& plan, const EwaldChoice& ewald) {
    Model model(std::move(input));
    model.nonbonded = NonbondedModel(model.input, model.atoms, ewald.plan(model.input));
    const ListPlan lists = plan ? *plan : planStoredLists(model);
    // Long runs take one thread, so that they do not stall when tests share the cores.
    const int threads = model.input.parameters.nsteps > 100 ? 1 : 3;
    const ForceTerms forces(model, builtInForceTerms());
    const auto backend = makeBackend({model, forces, lists}, {.gpu = gpu(), .threads = threads});
    const Schedule schedule(model.input.parameters, forces.registry, lists, false);
    History history;
    backend->prepareStart();
    for (std::int64_t step = schedule.firstStep(); step <= schedule.lastStep();) {
        const Batch batch = schedule.batchFrom(step, *schedule.lastStep() + 1);
        backend->run(batch, history);
        step += std::ssize(batch.steps);
    }
    backend->drain(history);
    history.listOverflows = backend->load().listOverflows;
    return history;
}

History OnBackend::evaluate(RunInput input, const EwaldChoice& ewald) {
    input.parameters.nsteps = 0;
    input.parameters.nstxout = input.parameters.nstfout = 1;
    const ListPlan plan = planSingleUseLists(Model(input));
    return simulate(std::move(input), plan, ewald);
}

std::string backendName(const testing::TestParamInfo<Processor>& processor) {
    return processor.param == Processor::Gpu ? "Gpu" : "Cpu";
}

} // namespace mdmini
