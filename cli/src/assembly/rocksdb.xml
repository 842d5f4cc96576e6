<?xml version="1.0" encoding="UTF-8"?>
<!-- RocksDB's jar, for Linux and macOS on x86-64 and Arm alone. Its other builds weigh over 50 MB. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>rocksdb</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.rocksdb:rocksdbjni</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>librocksdbjni-linux32*</exclude>
          <exclude>librocksdbjni-linux-ppc64le*</exclude>
          <exclude>librocksdbjni-linux-riscv64*</exclude>
          <exclude>librocksdbjni-linux-s390x*</exclude>
          <exclude>librocksdbjni-win64*</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
