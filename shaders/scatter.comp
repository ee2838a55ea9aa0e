#version 430
#include "scatter.glsl"
