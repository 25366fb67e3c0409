#!/bin/sh
# Prints the C file behind shipped.h, given the configuration files.
set -eu

echo '#include "frontend/config/shipped.h"'
echo 'const cw_shipped_config cw_shipped_configs[] = {'
for file; do
    echo "{\"$(basename "$file" .ini)\","
    od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
    echo '},'
done
echo '};'
echo "const size_t cw_shipped_config_count = $#;"
