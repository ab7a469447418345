// What Nsight's tools see of a run. Without them these cost next to nothing, and without CUDA they do nothing.
#pragma once

#include <string>
#include <vector>

namespace mdmini {

/// An NVTX range for as long as it lives.
class ProfilerRange {
public:
    explicit ProfilerRange(const char* name) { push(name); }
    ~ProfilerRange() { pop(); }
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;

private:
    static void push(const char* name);
    static void pop();
};

/// A profiler that waits for the program's word captures while this lives. It needs an initialised GPU.
class ProfilerCapture {
public:
    ProfilerCapture() { start(); }
    ~ProfilerCapture() { stop(); }
    ProfilerCapture(const ProfilerCapture&) = delete;
    ProfilerCapture& operator=(const ProfilerCapture&) = delete;

private:
    static void start();
    static void stop();
};

/// By the variables that they set. This is for the report alone, so a renamed variable cannot break a capture.
std::vector<std::string> attachedProfilers();

} // namespace mdmini
