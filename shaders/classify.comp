#version 430
#include "classify.glsl"
