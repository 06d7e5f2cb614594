fn main() {
    // `include_dir!` tracks the files that it has seen, but not a file added to the folder.
    println!("cargo::rerun-if-changed=basic");
    println!("cargo::rerun-if-changed=rich");
}
