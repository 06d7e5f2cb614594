fn main() {
    // These are embedded, and cargo cannot see a new file by itself.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=skills");
}
