#include "import/import.h"

#include "import/files.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <errno.h>
#include <stb/stb_image.h>

#define MODEL_SIZE 6.0f

/* A texture's name is relative to the model, with Windows's slashes or, in glTF, URI escapes. */
static void texture_path(const char *model, const char *name, char *path, size_t size) {
    const char *slash = strrchr(model, '/');
    const int folder = slash && name[0] != '/' ? (int)(slash + 1 - model) : 0;
    (void)snprintf(path, size, "%.*s%s", folder, model, name);
    char *out = path + strnlen(path, (size_t)folder);
    for (const char *in = out; *in; in++) {
        const bool escaped = *in == '%' && strspn(in + 1, "0123456789abcdefABCDEF") >= 2;
        *out++ = (char)(escaped       ? strtol((const char[]){in[1], in[2], 0}, NULL, 16)
                        : *in == '\\' ? '/'
                                      : *in);
        in += escaped ? 2 : 0;
    }
    *out = '\0';
}

static uint8_t *decode(const struct aiScene *scene, const char *model, const char *name,
                       int size[2]) {
    char path[4096];
    const unsigned long embedded = name[0] == '*' ? strtoul(name + 1, NULL, 10) : ULONG_MAX;
    if (embedded < scene->mNumTextures)
        return stbi_load_from_memory((const uint8_t *)scene->mTextures[embedded]->pcData,
                                     (int)scene->mTextures[embedded]->mWidth, &size[0], &size[1],
                                     NULL, 4);
    texture_path(model, name, path, sizeof path);
    return stbi_load(path, &size[0], &size[1], NULL, 4);
}

static imported_material import_material(const struct aiScene *scene, const char *model,
                                         const struct aiMaterial *given) {
    imported_material made = {0};
    struct aiString name, mode = {0};
    int two_sided = 0, size[2] = {1, 1};
    uint8_t *pixels = NULL;
    aiGetMaterialInteger(given, AI_MATKEY_TWOSIDED, &two_sided);
    aiGetMaterialString(given, "$mat.gltf.alphaMode", 0, 0, &mode);
    if (aiGetMaterialString(given, AI_MATKEY_TEXTURE_DIFFUSE(0), &name) == aiReturn_SUCCESS) {
        pixels = decode(scene, model, name.data, size);
        if (!pixels)
            (void)fprintf(stderr, "%s: drawing without the texture \"%s\": %s.\n", model, name.data,
                          stbi_failure_reason());
    }
    for (size_t i = 0; pixels && i < (size_t)size[0] * (size_t)size[1]; i++)
        made.cut_out |= pixels[4 * i + 3] < 128 && strcmp(mode.data, "OPAQUE") != 0;
    made.two_sided = two_sided || made.cut_out;
    made.texture = pixels ? texture_create(size[0], size[1], pixels)
                          : texture_create(1, 1, (const uint8_t[]){255, 255, 255, 255});
    stbi_image_free(pixels);
    return made;
}

static void import_mesh(const struct aiScene *scene, const struct aiMesh *given, mesh *shape) {
    const uint32_t first = shape->vertex_count;
    struct aiColor4D diffuse = {1, 1, 1, 1};
    aiGetMaterialColor(scene->mMaterials[given->mMaterialIndex], AI_MATKEY_COLOR_DIFFUSE, &diffuse);
    for (unsigned v = 0; v < given->mNumVertices; v++) {
        const struct aiColor4D tint =
            given->mColors[0] ? given->mColors[0][v] : (struct aiColor4D){1, 1, 1, 1};
        const vec3 linear = {diffuse.r * tint.r, diffuse.g * tint.g, diffuse.b * tint.b};
        vertex added = {.color = {0, 0, 0, 255}};
        memcpy(added.position, &given->mVertices[v], sizeof added.position);
        memcpy(added.normal, &given->mNormals[v], sizeof added.normal);
        if (given->mTextureCoords[0])
            memcpy(added.uv, &given->mTextureCoords[0][v], sizeof added.uv);
        for (int k = 0; k < 3; k++)
            added.color[k] = (uint8_t)(255 * sqrtf(fminf(fmaxf(linear[k], 0), 1)));
        mesh_add_vertex(shape, added);
    }
    for (const struct aiFace *face = given->mFaces; face < given->mFaces + given->mNumFaces; face++)
        if (face->mNumIndices == 3)
            mesh_add_triangle(shape, first + face->mIndices[0], first + face->mIndices[1],
                              first + face->mIndices[2]);
    mesh_end_part(shape, given->mMaterialIndex, 0, 0);
}

static void stand_up(mesh *shape, const char *path) {
    vec3 box[2], foot, size;
    glm_aabb_invalidate(box);
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        glm_vec3_minv(box[0], shape->vertices[v].position, box[0]);
        glm_vec3_maxv(box[1], shape->vertices[v].position, box[1]);
    }
    glm_aabb_center(box, foot);
    foot[1] = box[0][1];
    glm_vec3_sub(box[1], box[0], size);
    if (!isnormal(glm_vec3_max(size)))
        die("Cannot use %s: it has no size.", path);
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        float *position = shape->vertices[v].position;
        glm_vec3_sub(position, foot, position);
        glm_vec3_scale(position, MODEL_SIZE / glm_vec3_max(size), position);
    }
}

imported import_model(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        die("Cannot open %s: %s.", path, strerror(errno));
    if (fgetc(file) == EOF)
        die("Cannot load %s: %s.", path, ferror(file) ? strerror(errno) : "it is empty");
    (void)fclose(file);
    struct aiFileIO files = plain_text_files(path);
    const struct aiScene *scene = aiImportFileEx(
        path,
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
            aiProcess_PreTransformVertices | aiProcess_GenSmoothNormals |
            aiProcess_JoinIdenticalVertices | aiProcess_FlipUVs,
        &files);
    if (!scene)
        die("Cannot load %s: %s", path, aiGetErrorString());
    imported model = {.materials = allocate(scene->mNumMaterials, sizeof *model.materials),
                      .material_count = scene->mNumMaterials};
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        if (scene->mMeshes[m]->mPrimitiveTypes & aiPrimitiveType_TRIANGLE &&
            scene->mMeshes[m]->mNormals)
            import_mesh(scene, scene->mMeshes[m], &model.shape);
    if (model.shape.part_count == 0)
        die("Cannot use %s: it has no triangles.", path);
    for (uint32_t v = 0; v < model.shape.vertex_count; v++)
        if (!glm_vec3_isvalid(model.shape.vertices[v].position))
            die("Cannot use %s: a vertex position is NaN or infinite.", path);
    stand_up(&model.shape, path);
    for (unsigned m = 0; m < scene->mNumMaterials; m++)
        model.materials[m] = import_material(scene, path, scene->mMaterials[m]);
    aiReleaseImport(scene);
    return model;
}
