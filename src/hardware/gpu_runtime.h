// The CUDA runtime as a source of plain facts, so that all that follows from them can be tested with made-up devices.
#pragma once

#include <memory>

#include "hardware/device_code.h"

namespace mdmini {

/// The outcome of a call, by CUDA's own numbers.
struct CudaStatus {
    enum Code {
        Success = 0,
        OutOfMemory = 2,
        StubLibrary = 34,
        OldDriver = 35,
        Busy = 46,
        NoKernel = 98,
        NoDevice = 100,
        NoImage = 209,
        JitFailed = 218,
        NoJitCompiler = 221,
        PtxTooNew = 222,
        JitDisabled = 223,
        DriverMismatch = 803,
        CompatibilityMismatch = 804
    };

    int code = Success;
    std::string text;
};

/// Versions are as CUDA counts them: 12040 is 12.4.
struct CudaBuild {
    std::string toolkit, flags, cufft;
    int runtime = 0;
    DeviceCode code;
};

struct GpuInfo {
    int id;
    std::string name;
    int capability; // 90 for 9.0
    std::size_t memoryBytes;
    std::string pciAddress, uuid;
    bool prohibited = false; // by its compute mode
};

struct GpuSurvey {
    std::optional<CudaBuild> build; // none without CUDA
    int driver = 0;                 // the newest CUDA that it supports; 0 if there is none
    std::string driverRelease;
    CudaStatus status;
    std::optional<std::string> visibleDevices; // CUDA_VISIBLE_DEVICES
    bool forcesJit = false;                    // CUDA_FORCE_PTX_JIT
    std::vector<GpuInfo> gpus;
};

/// A GPU that is initialised and has every kernel loaded, unless `status` says otherwise.
struct GpuContext {
    virtual ~GpuContext() = default;

    CudaStatus status;
    int kernelCount = 0;
    int virtualTarget = 0, realTarget = 0; // of the kernels, as the driver tells them
    double loadSeconds = 0;
};

class GpuRuntime {
public:
    virtual ~GpuRuntime() = default;

    /// This needs no driver.
    virtual std::optional<CudaBuild> build() const = 0;
    /// This initialises no device.
    virtual GpuSurvey survey() const = 0;
    /// Makes the GPU the current one.
    virtual std::unique_ptr<GpuContext> open(int id) const = 0;
};

/// Returns the real one. A build without CUDA has one too, which finds no GPU.
const GpuRuntime& gpuRuntime();

} // namespace mdmini
