#!/bin/sh
# deb.sh ROOT VERSION FOLDER: makes a Debian package in FOLDER of the tree in ROOT/debian/cowarp.
set -eu
umask 022
cd "$1"
root=$PWD
trap 'rm -r "$root/debian"' EXIT # so that the next package starts empty
tree=debian/cowarp
mkdir -p $tree/DEBIAN
rm -f $tree/usr/bin/cowarp-* # the adapters are linked to this user's own builds
mv $tree/usr/share/doc/cowarp/LICENSE $tree/usr/share/doc/cowarp/copyright
gzip -9n $tree/usr/share/man/man1/cowarp.1
binaries=$(find $tree/usr/bin $tree/usr/lib -type f \( -perm -100 -o -name '*.so*' \))
strip --strip-debug $binaries $(find $tree/usr/lib -name '*.a')

printf 'Source: cowarp\n\nPackage: cowarp\nArchitecture: any\n' > debian/control
# It warns of symbols that a stand-in takes from the process that loads it.
linked=$(dpkg-shlibdeps --warnings=0 -O -xcowarp -l$tree/usr/lib/cowarp $binaries)

# ZeroMQ and libarchive are opened only when they are needed, so no binary names them.
cat > $tree/DEBIAN/control <<END
Package: cowarp
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-cowarp maintainers}
Section: science
Priority: optional
Installed-Size: $(du -sk $tree/usr | cut -f1)
Depends: ${linked#*=}, libzmq5, libarchive13
Recommends: parallel
Suggests: qemu-user
Description: cycle-level GPU simulator
 Runs unmodified CUDA programs and SASS traces, by itself or coupled to
 simulators of CPUs and DRAM.
END
echo 'activate-noawait ldconfig' > $tree/DEBIAN/triggers
dpkg-deb --root-owner-group -Zgzip --build $tree "$3"
