// Marks a run's phases for Nsight's tools. Without a tool this costs next to nothing, and without CUDA it does nothing.
#pragma once

#include <string>
#include <vector>

namespace mdmini {

/// An NVTX range, which lasts as long as this object lives.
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

/// The period that a profiler captures, if it waits for the program to start it. It needs an initialised GPU.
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

/// Names the attached tools, judging by the environment variables that they set. This serves only the report, so a
/// renamed variable cannot break a capture.
std::vector<std::string> attachedProfilers();

} // namespace mdmini
