#version 430
#define MULTISAMPLED
#include "pyramid.glsl"
