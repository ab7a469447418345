// This file compiles the GPU kernels of the operations that only a run on several ranks needs.
#include "atoms/halo.h"
#include "atoms/migration.h"
#include "atoms/selection.h"
#include "comm/add_rows.h"
#include "forces/pme/mesh_rows.h"
#include "forces/pme/patch.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(MarkItems);
MD_FOR_EACH_KERNEL(ListItems);
MD_FOR_EACH_KERNEL(FillWith);
MD_FOR_EACH_KERNEL(PackValues);
MD_FOR_EACH_KERNEL(UnpackValues);
MD_FOR_EACH_KERNEL(AssignSlots);
MD_FOR_EACH_KERNEL(FindSlots);

MD_FOR_EACH_KERNEL(StageSavedAtoms);
MD_FOR_EACH_KERNEL(MeasureWork);
MD_FOR_EACH_KERNEL(CountWork);
MD_FOR_EACH_KERNEL(PlaceBoundaries);
MD_FOR_EACH_KERNEL(ListEmigrants);
MD_FOR_EACH_KERNEL(FindPartners);
MD_FOR_EACH_KERNEL(WriteRequest);
MD_FOR_EACH_KERNEL(MeasureOverhang);
MD_FOR_EACH_KERNEL(ListNearAtoms);
MD_FOR_EACH_KERNEL(ListWantedAtoms);

MD_FOR_EACH_KERNEL(AddRows<double>);
MD_FOR_EACH_KERNEL(AddRows<float>);
MD_FOR_EACH_KERNEL(MeasurePatch);
MD_FOR_EACH_KERNEL(GuardPatch);
MD_FOR_EACH_KERNEL(CopyMeshRows);
MD_FOR_EACH_KERNEL(AddMeshRows);

} // namespace mdmini::kernels
