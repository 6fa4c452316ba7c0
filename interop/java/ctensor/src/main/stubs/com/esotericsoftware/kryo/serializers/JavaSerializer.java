package com.esotericsoftware.kryo.serializers;

public class JavaSerializer {}
