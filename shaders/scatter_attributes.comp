#version 430
#define ATTRIBUTES
#include "scatter.glsl"
