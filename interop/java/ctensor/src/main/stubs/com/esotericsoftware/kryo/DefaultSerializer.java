package com.esotericsoftware.kryo;

@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface DefaultSerializer {
    Class<?> value();
}
