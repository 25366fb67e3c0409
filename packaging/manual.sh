#!/bin/sh
# manual.sh COWARP: prints the man page, made from the program's own help.
set -eu
cowarp=$1

as_text() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"
}

cat <<END
.TH COWARP 1 "" "$("$cowarp" --version)"
.SH NAME
cowarp \- a cycle-level GPU simulator
.SH SYNOPSIS
.B cowarp
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
cowarp runs unmodified CUDA programs and SASS traces, by itself or as one component of a larger
simulation. Build a program with \fBnvcc \-cudart shared\fR.
.SH COMMANDS
END
for command in $("$cowarp" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    # A row is indented, and two blanks part its term from its meaning.
    "$cowarp" "$command" --help | as_text | sed -E -e '/^(Options:)?$/d' -e 's/^usage: /.SS /' \
        -e 's/^Actions:/.PP\n&/' -e 's/^  (([^ ]| [^ ])+)  +/.TP\n\\fB\1\\fR\n/'
done
cat <<'END'
.SH EXIT STATUS
That of the program, or 125 for a failure of cowarp's own. A sweep with failed points exits with 1.
.SH SEE ALSO
The manual, in \fIshare/doc/cowarp\fR under the prefix that cowarp is installed in.
END
