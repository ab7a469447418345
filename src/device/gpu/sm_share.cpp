#include "device/gpu/sm_share.h"

#include <cuda.h>
#include <dlfcn.h>

#include "device/gpu/cuda.h"

namespace mdmini {

#if CUDA_VERSION >= 12050
namespace {

/// Calls a function of the driver, which the runtime has loaded. Linking it would keep mdmini from starting without
/// one.
#define MD_CALL_DRIVER(function, ...) callDriver<decltype(function)>(#function, __VA_ARGS__)

template <class Function, class... Arguments> void callDriver(const char* name, Arguments... arguments) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto function = reinterpret_cast<Function*>(dlsym(driver, name));
    if (function == nullptr || function(arguments...) != CUDA_SUCCESS)
        throw Error("-smsplit cannot divide this GPU, since the driver's {} has failed. Leave the flag out.", name);
}

/// It lasts as long as the process, as the GPU's own context does.
class GreenContext final : public SmShare {
public:
    GreenContext(CUdevice gpu, int index, unsigned count) {
        CUdevResource all{};
        MD_CALL_DRIVER(cuDeviceGetDevResource, gpu, &all, CU_DEV_RESOURCE_TYPE_SM);
        std::vector<CUdevResource> parts(count);
        MD_CALL_DRIVER(cuDevSmResourceSplitByCount, parts.data(), &count, &all, nullptr,
                       CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, all.sm.smCount / count / 2 * 2);
        if (count < parts.size())
            throw Error("-smsplit can divide this GPU into {} parts, and not {}. Leave the flag out.", count,
                        parts.size());
        CUdevResourceDesc description{};
        CUgreenCtx green{};
        MD_CALL_DRIVER(cuDevResourceGenerateDesc, &description, &parts.at(index), 1);
        MD_CALL_DRIVER(cuGreenCtxCreate, &green, description, gpu, CU_GREEN_CTX_DEFAULT_STREAM);
        MD_CALL_DRIVER(cuCtxFromGreenCtx, &context_, green);
    }

    void makeCurrent() const override { MD_CALL_DRIVER(cuCtxSetCurrent, context_); }

private:
    CUcontext context_{};
};

} // namespace

std::unique_ptr<SmShare> makeSmShare(int gpu, int index, int count) {
    return std::make_unique<GreenContext>(gpu, index, count);
}
#else
std::unique_ptr<SmShare> makeSmShare(int /*gpu*/, int /*index*/, int /*count*/) {
    throw Error("-smsplit needs a build with CUDA 12.5 or later. Leave the flag out.");
}
#endif

} // namespace mdmini
