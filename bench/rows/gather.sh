# shellcheck shell=bash
# A scan of a 2 GB must-gather, as a folder and as an archive.

row_gather() {
    local log
    mawk -v bytes="$(size 1.9e6 1000)" -f "$BENCH/inputs/log.awk" >pod.log
    mawk -v root=gather/image -v share="$(size 1 0.05)" -f "$BENCH/inputs/must-gather.awk" "$CHECKOUT/tests/lab/four/healthy.yaml" >logs
    while read -r log; do
        install -D -m 0644 pod.log "$log"
    done <logs
    tar -c gather | gzip -1 >gather.tar.gz
    sync gather.tar.gz

    for _ in $(runs 3); do
        measure folder 0 "$OCP_FIX" scan --from gather -o json
        expect_findings '{}'
        measure archive 0 "$OCP_FIX" scan --from gather.tar.gz -o json
        expect_findings '{}'
        measure tar 0 tar -tzf gather.tar.gz
    done
    add_line "Must-gather, $(du -sm --apparent-size gather | cut -f 1) MiB folder" "$(figures folder)" '' '' \
        'under 2 s and 200 MB' "$(seconds folder) < 2 && $(megabytes folder) < 200"
    add_line "The same as a \`.tar.gz\`" "$(figures archive)" "\`tar -tzf\`: $(figures tar)" \
        "$(calculate '%.2f× the time' "$(ratio archive tar)")"
    rm -r gather gather.tar.gz
}
