#version 430
#define LATE
#include "classify.glsl"
