#include "plugin.h"

int main(void) {
    return count_visible() != 1;
}
