module app {
    requires org.ctensor;
}
