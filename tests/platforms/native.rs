//! Prints the hash of the chaotic match.

fn main() {
    println!("{:016x}", defilade_platforms::chaos_hash());
}
